# TRPO tuned to solve four rooms
#
# The goal is rarely found at first, so its reward is scaled up to stand out from the
# untrained critic's errors.
env: {name: four-rooms}
gamma: 0.99
steps: 2_097_152
seeds: 4
agent:
  algo: trpo
  n_envs: 16
  n_steps: 512
  batch_size: 1024
  n_critic_updates: 4
  learning_rate: 3e-3
  gae_lambda: 0.95
  ent_coef: linear 0.1 to 0 over 90%
  reward_scale: 10
