# PPO at its default settings on the 4×4 FrozenLake
env: {name: frozenlake-4x4}
gamma: 0.99
steps: 204_800
agent: {algo: ppo}
