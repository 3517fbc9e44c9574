# PPO at Stable-Baselines3's defaults on the slippery 4×4 lake
env: {name: frozenlake-4x4}
gamma: 0.99
steps: 204800
seeds: 4
agent: {algo: ppo}
