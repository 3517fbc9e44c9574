# SARSA crosses the windy gridworld in 15 steps
# Sutton and Barto, Example 6.5. At their constant step of 0.5 the greedy policy never settles.
env: {name: windy}
gamma: 1
steps: 100000
seeds: 20
agent: {algo: sarsa, epsilon: 0.1}
sweep: {agent.learning_rate: [0.5, linear 0.5 to 0.02]}
