# DQN tuned to solve the slippery 8×8 lake
#
# Large batches average the ice's noise away, and cost little because few of their states differ.
env: {name: frozenlake-8x8}
gamma: 0.99
steps: 1_000_000
seeds: 4
agent:
  algo: dqn
  learning_rate: linear 1e-3 to 0
  epsilon: linear 1 to 0.2 over 50%
  batch_size: 256
  train_freq: 32
  target_update_interval: 2000
