# TRPO tuned to solve the cliff
#
# Falls would swamp the critic without reward_scale. The large entropy bonus keeps the
# policy from settling on a long, safe path before it has tried the short one.
env: {name: cliff-walking}
gamma: 0.99
steps: 3_145_728
seeds: 4
agent:
  algo: trpo
  n_envs: 16
  n_steps: 512
  batch_size: 1024
  n_critic_updates: 4
  learning_rate: 3e-3
  gae_lambda: 0.6
  ent_coef: linear 1 to 0 over 90%
  reward_scale: 0.05
