"""Reads a workload, and writes out its world for the peers."""

from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
import yaml


class Table(NamedTuple):
    """Outcome k of an action is a slip to one side (0), the move itself (1), or a slip to the other (2)."""

    successor: np.ndarray  # [state, action, k]
    cuts: np.ndarray  # a uniform number passes k of these two
    pays: np.ndarray  # by successor
    ends: np.ndarray  # by successor
    starts: np.ndarray
    features: np.ndarray  # [state, input]
    limit: int


class Workload(NamedTuple):
    table: Table
    agent: dict
    gamma: float


def read(path: Path) -> Workload:
    config = yaml.safe_load(path.read_text())
    env = config["env"]
    if "name" in env:
        lake = gymnasium.make("FrozenLake-v1", map_name=env["name"].split("-")[1])
        tiles, slip = lake.unwrapped.desc.astype(str), 2 / 3
    else:
        lines = path.with_name(env["map_file"]).read_text().splitlines()
        tiles, slip = np.array(list(map(list, lines))), env["slip"]

    cells = np.argwhere(np.ones_like(tiles, bool))
    headings = np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])[(np.arange(4)[:, None] + [-1, 0, 1]) % 4]
    targets = np.moveaxis(cells[:, None, None] + headings, -1, 0)
    coords = 2 * cells / (np.array(tiles.shape) - 1) - 1
    flat = tiles.ravel()
    table = Table(
        successor=np.ravel_multi_index(targets, tiles.shape, mode="clip").astype("int32"),
        cuts=np.float32([slip / 2, 1 - slip / 2]),
        pays=np.float32(flat == "G"),
        ends=(flat == "G") | (flat == "H"),
        starts=np.int32(np.nonzero(flat == "S")[0]),
        features=np.float32(coords if env.get("observation") == "coords" else np.identity(flat.size)),
        limit=env["max_steps"],
    )
    # PyYAML reads 3e-4 as text.
    return Workload(table, config["agent"] | {"learning_rate": float(config["agent"]["learning_rate"])}, config["gamma"])
