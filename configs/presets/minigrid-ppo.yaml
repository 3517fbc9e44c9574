# PPO with RL Zoo's settings on six MiniGrid worlds, scored exactly (FourRooms takes about a minute a seed).
seeds: 20
env: {observation: flat}
agent:
  algo: ppo
  normalize: true
  n_envs: 8
  n_steps: 128
  batch_size: 64
  learning_rate: 2.5e-4
report:
  published: # the Zoo's returns, from one seed each
    Empty-Random-5x5: 0.968
    DoorKey-5x5: 0.964
    Unlock: 0.963
    KeyCorridorS3R1: 0.949
    RedBlueDoors-6x6: 0.860
    FourRooms: 0.573
variants:
  Empty-Random-5x5: {env.name: MiniGrid-Empty-Random-5x5-v0, steps: 1e5}
  DoorKey-5x5: {env.name: MiniGrid-DoorKey-5x5-v0, steps: 1e5}
  Unlock: {env.name: MiniGrid-Unlock-v0, steps: 1e5}
  KeyCorridorS3R1: {env.name: MiniGrid-KeyCorridorS3R1-v0, steps: 5e5}
  RedBlueDoors-6x6: {env.name: MiniGrid-RedBlueDoors-6x6-v0, steps: 1e6, agent.n_steps: 512}
  FourRooms: {env.name: MiniGrid-FourRooms-v0, steps: 5e6, agent.n_steps: 512}
