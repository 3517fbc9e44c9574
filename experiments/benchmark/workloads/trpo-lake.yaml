# sb3-contrib's default TRPO on the 8×8 lake.
env: {name: frozenlake-8x8, max_steps: 200, observation: onehot}
gamma: 0.99
agent:
  algo: trpo
  hidden: [64, 64]
  activation: tanh
  n_envs: 1
  n_steps: 2048
  batch_size: 128
  n_critic_updates: 10
  learning_rate: 1e-3
  gae_lambda: 0.95
  target_kl: 0.01
  cg_max_steps: 15
  cg_damping: 0.1
steps: 4096000
eval_every: 409600
seeds: 1
