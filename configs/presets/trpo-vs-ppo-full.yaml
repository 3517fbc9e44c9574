# TRPO, PPO and PPO without clipping on three worlds, at five step sizes over one range of measured KL
# TRPO's step size is its radius. Each variant's winner is run again on 20 reserved seeds.
gamma: 0.99
steps: 409_600
eval_every: update
seeds: 20
confirm: 20
sweep: {env.name: [frozenlake-4x4, frozenlake-8x8, four-rooms]}
variants:
  trpo:
    agent: {algo: trpo}
    sweep: {agent.target_kl: [0.001, 0.003, 0.01, 0.03, 0.1]}
  ppo:
    agent: {algo: ppo}
    sweep: {agent.learning_rate: [1e-5, 5e-5, 3e-4, 3e-3, 1e-2]}
  ppo-unclipped:
    agent: {algo: ppo, clip_range: null}
    sweep: {agent.learning_rate: [5e-6, 1e-5, 2e-5, 5e-5, 1e-4]}
