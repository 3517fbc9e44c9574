# How many training levels do PPO and TRPO need to cross lakes that they have never seen?
# A random walk reaches the goal once in 10,000 episodes, so the entropy bonus starts high.
env:
  generate: {family: lake, size: 9, density: 0.2, test_levels: 200}
  observation: view
  view_size: 5
  goal_direction: true
gamma: 0.99
steps: 524_288
eval_every: 65_536
seeds: 5
agent: {n_envs: 64, n_steps: 64, batch_size: 512, gae_lambda: 0.9, ent_coef: linear 0.2 to 0}
variants:
  ppo:
    agent: {algo: ppo, n_epochs: 4, learning_rate: linear 2e-3 to 0}
  trpo:
    agent: {algo: trpo, n_critic_updates: 4, target_kl: 0.02}
sweep: {env.generate.levels: [1, 10, 100, 1000]}
