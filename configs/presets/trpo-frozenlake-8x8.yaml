# TRPO tuned to solve the slippery 8×8 lake
#
# A short λ leans on the critic, which averages the ice's noise away. The entropy bonus
# keeps the policy exploring until it has met the rare reward, which is scaled up to stand out.
env: {name: frozenlake-8x8}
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
  gae_lambda: 0.7
  ent_coef: linear 0.4 to 0 over 80%
  reward_scale: 10
