# PPO on an open 128×128 field, where few states repeat: measures matrix arithmetic.
env: {map_file: field-128.txt, slip: 0.2, max_steps: 64, observation: coords}
gamma: 0.99
agent:
  algo: ppo
  hidden: [128, 128]
  activation: tanh
  n_envs: 256
  n_steps: 16
  batch_size: 512
  n_epochs: 4
  learning_rate: 3e-4
  gae_lambda: 0.95
  clip_range: 0.2
  ent_coef: 0.01
  vf_coef: 0.5
  max_grad_norm: 0.5
steps: 1638400
eval_every: 1638400
seeds: 1
