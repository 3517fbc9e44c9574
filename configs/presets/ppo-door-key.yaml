# PPO tuned to solve door-key
#
# Large rollouts hold some episodes that find the key, the door and the goal by chance.
env: {name: door-key}
gamma: 0.99
steps: 1_048_576
seeds: 4
agent:
  algo: ppo
  n_envs: 16
  n_steps: 512
  batch_size: 1024
  n_epochs: 4
  learning_rate: linear 2e-3 to 0
  gae_lambda: 0.95
  ent_coef: linear 0.05 to 0 over 90%
