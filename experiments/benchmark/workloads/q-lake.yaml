# A Q table on the 8×8 lake: measures the simulator.
env: {name: frozenlake-8x8, max_steps: 200}
gamma: 0.99
agent: {algo: q_learning, learning_rate: 0.1, epsilon: 0.1}
steps: 400000000
eval_every: 40000000
seeds: 1
