name: format1
seeds: 2
env:
  map: |
    SFF
    FHF
    FFG
  max_steps: 100
  observation: onehot
  slip: 0.2
  step_reward: 0
  bump_reward: 0
gamma: 0.99
steps: 512
eval_every: 128
variants:
  table:
    agent:
      algo: q_learning
      learning_rate: 0.1
      epsilon: 0.1
      initial_value: 0
  replay:
    agent:
      algo: dqn
      hidden: [4]
      activation: relu
      optimizer: adam
      optimizer_eps: 1.0e-08
      max_grad_norm: 10
      reward_scale: 1
      learning_rate: 0.0001
      epsilon: linear 1 to 0.05 over 10%
      buffer_size: 64
      learning_starts: 100
      batch_size: 8
      train_freq: 4
      gradient_steps: 1
      target_update_interval: 10000
      tau: 1
      double: false
  rollout:
    agent:
      algo: ppo
      hidden: [4]
      activation: tanh
      optimizer: adam
      optimizer_eps: 1.0e-05
      max_grad_norm: 0.5
      reward_scale: 1
      learning_rate: 0.0003
      n_envs: 1
      n_steps: 64
      gae_lambda: 0.95
      normalize_advantage: true
      ent_coef: 0
      batch_size: 32
      n_epochs: 10
      clip_range: 0.2
      clip_range_vf: null
      vf_coef: 0.5
      target_kl: null
report:
  solved: 0.1
  collapsed: 0.5
