"""PPO, TRPO and Q-learning in JAX, each compiled as one program from the first step to the last.

Like gridtruth, it runs a network once a state wherever there are fewer states than samples.
"""

import timeit
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array, lax, random
from jax.flatten_util import ravel_pytree

from tables import Table, Workload

Network = list[tuple[Array, Array]]
Episode = tuple[Array, Array]  # the state, and the steps left
UPDATES, TABLE_STEPS = 8, 200_000  # the length of a timed run


class Samples(NamedTuple):
    state: Array
    action: Array
    log_prob: Array
    advantage: Array
    target: Array


def begin(table: Table, draw: Array) -> Episode:
    return table.starts[jnp.int32(draw * table.starts.size)], jnp.full(draw.shape, table.limit)


def advance(table: Table, episode: Episode, action: Array, draws: Array) -> tuple[Episode, Array, Array]:
    """Returns the episode to go on with, the true successor, and whether the episode was restarted."""
    state, left = episode
    successor = table.successor[state, action, jnp.sum(draws[..., :1] > table.cuts, -1)]
    restarted = table.ends[successor] | (left == 1)
    following = jax.tree.map(partial(jnp.where, restarted), begin(table, draws[..., 1]), (successor, left - 1))
    return following, successor, restarted


def q_learning(workload: Workload, key: Array) -> Array:
    table, agent, gamma = workload

    def step(carry: tuple[Array, Episode], draws: Array) -> tuple[tuple[Array, Episode], None]:
        q, episode = carry
        row = q[episode[0]]
        ties = jnp.cumsum(row == row.max())
        action = jnp.where(draws[2] < agent["epsilon"], jnp.int32(4 * draws[3]), jnp.sum(ties <= draws[3] * ties[-1]))
        following, successor, _ = advance(table, episode, action, draws)
        target = table.pays[successor] + gamma * ~table.ends[successor] * q[successor].max()
        return (q.at[episode[0], action].add(agent["learning_rate"] * (target - row[action])), following), None

    first = jnp.zeros(table.successor.shape[:2]), begin(table, jnp.zeros(()))
    return lax.scan(step, first, random.uniform(key, (TABLE_STEPS, 4)))[0][0]


def initialise(key: Array, widths: list[int], last_gain: float) -> Network:
    network = []
    for i, shape in enumerate(pairwise(widths)):
        gain = last_gain if i == len(widths) - 2 else 2**0.5
        network.append((jax.nn.initializers.orthogonal(gain)(random.fold_in(key, i), shape), jnp.zeros(shape[1])))
    return network


def apply(network: Network, x: Array) -> Array:
    for i, (weight, bias) in enumerate(network):
        x = (jnp.tanh(x) if i else x) @ weight + bias
    return x


def chosen(log_probs: Array, action: Array) -> Array:
    return jnp.sum(log_probs * (action[..., None] == jnp.arange(4)), -1)


class OnPolicy:
    def __init__(self, workload: Workload) -> None:
        self.table, self.agent, self.gamma = workload
        self.size = self.agent["n_envs"] * self.agent["n_steps"]
        self.few_states = len(self.table.features) < self.size
        clipping = [optax.clip_by_global_norm(self.agent["max_grad_norm"])] if "max_grad_norm" in self.agent else []
        self.optimiser = optax.chain(*clipping, optax.adam(self.agent["learning_rate"], eps=1e-5))

    def outputs(self, network: Network, states: Array) -> Array:
        features = self.table.features
        return apply(network, features)[states] if states.size > len(features) else apply(network, features[states])

    def log_probs(self, actor: Network, states: Array) -> Array:
        return jax.nn.log_softmax(self.outputs(actor, states))

    def collect(self, actor: Network, critic: Network, episodes: Episode, key: Array) -> tuple[Episode, Samples]:
        table, agent = self.table, self.agent
        policy = partial(self.log_probs, actor)
        if self.few_states:
            policy = policy(jnp.arange(len(table.features))).__getitem__

        def act(episodes: Episode, draws: Array) -> tuple[Episode, tuple[Array, ...]]:
            log_probs = policy(episodes[0])
            action = jnp.sum(draws[:, 2:] > jnp.cumsum(jnp.exp(log_probs), -1)[:, :3], -1)
            following, successor, restarted = advance(table, episodes, action, draws)
            return following, (episodes[0], action, chosen(log_probs, action), successor, restarted)

        def accumulate(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
            return (step[0] + step[1] * later,) * 2

        draws = random.uniform(key, (agent["n_steps"], agent["n_envs"], 3))
        episodes, (state, action, log_prob, successor, restarted) = lax.scan(act, episodes, draws)
        value, next_value = (self.outputs(critic, states)[..., 0] for states in (state, successor))
        errors = table.pays[successor] + self.gamma * ~table.ends[successor] * next_value - value
        decays = self.gamma * agent["gae_lambda"] * ~restarted
        advantage = lax.scan(accumulate, jnp.zeros(agent["n_envs"]), (errors, decays), reverse=True)[1]
        return episodes, jax.tree.map(jnp.ravel, Samples(state, action, log_prob, advantage, advantage + value))

    def fit(self, loss: Callable, learner: tuple, samples: Samples, epochs: int, key: Array) -> tuple:
        """Runs epochs of minibatches on a learner, which is weights with their optimiser's state."""

        def step(learner: tuple, picked: Array) -> tuple[tuple, None]:
            weights, moments = learner
            changes, moments = self.optimiser.update(jax.grad(loss)(weights, Samples(*(x[picked] for x in samples))), moments)
            return (optax.apply_updates(weights, changes), moments), None

        orders = jax.vmap(partial(random.permutation, x=self.size))(random.split(key, epochs))
        return lax.scan(step, learner, orders.reshape(-1, self.agent["batch_size"]))[0]

    def critic_loss(self, critic: Network, batch: Samples) -> Array:
        return jnp.mean(jnp.square(self.outputs(critic, batch.state)[:, 0] - batch.target))

    @staticmethod
    def ratio_and_advantage(log_probs: Array, batch: Samples) -> tuple[Array, Array]:
        centred = batch.advantage - batch.advantage.mean()
        return jnp.exp(chosen(log_probs, batch.action) - batch.log_prob), centred / (batch.advantage.std(ddof=1) + 1e-8)

    def ppo_loss(self, networks: tuple[Network, Network], batch: Samples) -> Array:
        agent, log_probs = self.agent, self.log_probs(networks[0], batch.state)
        ratio, advantage = self.ratio_and_advantage(log_probs, batch)
        held = jnp.clip(ratio, 1 - agent["clip_range"], 1 + agent["clip_range"])
        gain = jnp.minimum(ratio * advantage, held * advantage) - agent["ent_coef"] * jnp.sum(jnp.exp(log_probs) * log_probs, -1)
        return agent["vf_coef"] * self.critic_loss(networks[1], batch) - gain.mean()

    def trpo_step(self, actor: Network, batch: Samples) -> Network:
        """Covers worlds with fewer states than samples, which is all that the workloads need."""
        agent, features = self.agent, self.table.features
        old, rebuild = ravel_pytree(actor)
        old_log_probs = self.log_probs(actor, batch.state)

        def assess(weights: Array) -> tuple[Array, Array]:
            log_probs = self.log_probs(rebuild(weights), batch.state)
            ratio, advantage = self.ratio_and_advantage(log_probs, batch)
            return jnp.mean(ratio * advantage), jnp.sum(jnp.exp(old_log_probs) * (old_log_probs - log_probs)) / self.size

        (baseline, _), gradient = jax.value_and_grad(assess, has_aux=True)(old)
        logits, jacobian = jax.linearize(lambda weights: apply(rebuild(weights), features), old)
        probs, shares = jax.nn.softmax(logits), jnp.bincount(batch.state, length=len(features))[:, None] / self.size

        def curvature(v: Array) -> Array:
            change = jacobian(v)
            rows = shares * probs * (change - jnp.sum(probs * change, -1, keepdims=True))
            return jax.linear_transpose(jacobian, old)(rows)[0] + agent["cg_damping"] * v

        def conjugate(state: tuple[Array, ...]) -> tuple[Array, ...]:
            count, error, solution, residual, heading = state
            bent = curvature(heading)
            length = error / jnp.vdot(heading, bent)
            residual -= length * bent
            smaller = jnp.vdot(residual, residual)
            return count + 1, smaller, solution + length * heading, residual, residual + smaller / error * heading

        first = 0, jnp.vdot(gradient, gradient), 0 * gradient, gradient, gradient
        natural = lax.while_loop(lambda state: (state[0] < agent["cg_max_steps"]) & (state[1] > 1e-10), conjugate, first)[2]
        step = natural * jnp.sqrt(2 * agent["target_kl"] / (jnp.vdot(natural, curvature(natural)) + 1e-12))

        def refused(tries: Array) -> Array:
            objective, kl = assess(old + 0.8**tries * step)
            return (tries < 10) & ~((kl < agent["target_kl"]) & (objective > baseline))

        tries = lax.while_loop(refused, lambda tries: tries + 1, 0.0)
        return rebuild(jnp.where(tries < 10, old + 0.8**tries * step, old))

    def update(self, carry: tuple, keys: Array) -> tuple[tuple, None]:
        actor, critic, moments, episodes = carry
        episodes, samples = self.collect(actor, critic, episodes, keys[0])
        if self.agent["algo"] == "ppo":
            (actor, critic), moments = self.fit(self.ppo_loss, ((actor, critic), moments), samples, self.agent["n_epochs"], keys[1])
        else:
            actor = self.trpo_step(actor, samples)
            critic, moments = self.fit(self.critic_loss, (critic, moments), samples, self.agent["n_critic_updates"], keys[1])
        return (actor, critic, moments, episodes), None

    def train(self, key: Array) -> tuple[Network, Network]:
        keys, widths = random.split(key, 4), [self.table.features.shape[1], *self.agent["hidden"]]
        actor, critic = initialise(keys[0], widths + [4], 0.01), initialise(keys[1], widths + [1], 1)
        moments = self.optimiser.init((actor, critic) if self.agent["algo"] == "ppo" else critic)
        episodes = begin(self.table, random.uniform(keys[2], [self.agent["n_envs"]]))
        return lax.scan(self.update, (actor, critic, moments, episodes), random.split(keys[3], (UPDATES, 2)))[0][:2]


def steps_per_second(workload: Workload) -> float:
    """Returns the best of three timings of one run, and of eight vectorised runs, without compiling."""
    workload = workload._replace(table=Table(*map(jnp.asarray, workload.table[:-1]), workload.table.limit))
    if workload.agent["algo"] == "q_learning":
        train, steps = partial(q_learning, workload), TABLE_STEPS
    else:
        learner = OnPolicy(workload)
        train, steps = learner.train, UPDATES * learner.size

    def rate(function: Callable, keys: Array) -> float:
        program = jax.jit(function).lower(keys).compile()
        return keys.size * steps / min(timeit.repeat(lambda: jax.block_until_ready(program(keys)), number=1, repeat=3))

    return max(rate(train, random.key(0)), rate(jax.vmap(train), random.split(random.key(0), 8)))
