"""Stable-Baselines3's PPO on a workload."""

import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

from tables import Table, Workload


class Grid(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(4)

    def __init__(self, table: Table) -> None:
        self.table, self.state, self.left = table, 0, 0
        self.observation_space = gymnasium.spaces.Box(-1, 1, table.features[0].shape)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed, options=options)
        self.state, self.left = self.np_random.choice(self.table.starts), self.table.limit
        return self.table.features[self.state], {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict]:
        table = self.table
        state = table.successor[self.state, action, table.cuts.searchsorted(self.np_random.random())]
        self.state, self.left = state, self.left - 1
        return table.features[state], float(table.pays[state]), bool(table.ends[state]), self.left == 0, {}


def steps_per_second(workload: Workload) -> float:
    """Times four updates, after one to warm up."""
    torch.set_num_threads(1)
    agent = workload.agent
    settings = {key: value for key, value in agent.items() if key not in ("algo", "hidden", "activation", "n_envs")}
    envs = make_vec_env(lambda: Grid(workload.table), agent["n_envs"])
    model = PPO("MlpPolicy", envs, gamma=workload.gamma, policy_kwargs={"net_arch": agent["hidden"]}, **settings)
    model.learn(1)
    steps, start = 4 * model.num_timesteps, time.perf_counter()
    model.learn(steps)
    return steps / (time.perf_counter() - start)
