# SB3's default PPO on the 8×8 lake: measures the cost of a small minibatch.
env: {name: frozenlake-8x8, max_steps: 200, observation: onehot}
gamma: 0.99
agent:
  algo: ppo
  hidden: [64, 64]
  activation: tanh
  n_envs: 1
  n_steps: 2048
  batch_size: 64
  n_epochs: 10
  learning_rate: 3e-4
  gae_lambda: 0.95
  clip_range: 0.2
  ent_coef: 0
  vf_coef: 0.5
  max_grad_norm: 0.5
steps: 2048000
eval_every: 204800
seeds: 1
