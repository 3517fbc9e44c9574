# Planning on a learned model against Dyna-Q and Q-learning, from the same few steps
env: {name: frozenlake-4x4}
steps: 30000
seeds: 20
agent: {epsilon: 0.2, initial_value: 1}
variants:
  model_based: {agent: {algo: model_based}}
  dyna_q: {agent: {algo: dyna_q}}
  q_learning: {agent: {algo: q_learning}}
