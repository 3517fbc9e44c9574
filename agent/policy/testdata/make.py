"""Writes two untrained SB3 policies for 16 states and 4 actions, and what SB3 computes from them.

The files here came from Stable-Baselines3 2.7.1 and PyTorch 2.10.
"""

import json
from pathlib import Path

import gymnasium as gym
import torch
from safetensors.torch import save_file
from stable_baselines3 import DQN, PPO

here: Path = Path(__file__).parent
states: torch.Tensor = torch.arange(16)

ppo = PPO("MlpPolicy", gym.make("FrozenLake-v1"), policy_kwargs={"net_arch": [12, 7]}, seed=0).policy
dqn = DQN("MlpPolicy", gym.make("FrozenLake-v1"), policy_kwargs={"net_arch": [12, 7]}, seed=0).policy
with torch.no_grad():
    for weights in [*ppo.parameters(), *dqn.parameters()]:
        weights.normal_(std=0.1 if weights.dim() == 1 else 1)  # a nearly uniform policy would hide a mistake
    expected: dict[str, list[float]] = {
        "ppo": ppo.get_distribution(states).distribution.probs.flatten().tolist(),
        "dqn": torch.nn.functional.one_hot(dqn.q_net(states).argmax(1), 4).flatten().tolist(),
    }
save_file(ppo.state_dict(), here / "ppo.safetensors")
save_file(dqn.state_dict(), here / "dqn.safetensors")
(here / "expected.json").write_text(json.dumps(expected) + "\n")
