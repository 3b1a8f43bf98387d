"""Steps of an environment in a second of CPU time, with observations and masks. Choosing the moves is not counted."""

import importlib
import sys
import time
from collections.abc import Callable
from random import Random
from statistics import median
from typing import Any

import numpy as np

from arena.sdk.arrays import FIRST_CALL, observe
from arena.training import VectorEnv, env
from benchmarks.harness import peak_megabytes, use_two_cores

AT_ONCE, STEPS = 4096, 150
OURS, TARGET_STEPS, TARGET_RATIO, TARGET_MB = "VectorEnv", 1_000_000, 3, 200
RNG = np.random.default_rng(0)


class Meter:
    """Adds up the CPU time of some calls, on all threads."""

    seconds = 0.0

    def __call__(self, step: Callable[..., Any], *arguments: Any) -> Any:
        began = time.process_time()
        outcome = step(*arguments)
        self.seconds += time.process_time() - began
        return outcome


def any_legal(masks: Any) -> Any:
    return ((RNG.random(masks.shape, np.float32) + 0.01) * masks).argmax(axis=1)


def mostly_passing(masks: Any) -> Any:
    """Or every deal would be an abundance declared, which ends at the first lost trick."""
    return np.where(masks[:, FIRST_CALL] & (RNG.random(len(masks)) < 0.7), FIRST_CALL, any_legal(masks))


def vector_env() -> float:
    deals, meter = VectorEnv(AT_ONCE, seed=1), Meter()
    masks = deals.reset()[1]
    for _ in range(STEPS):
        masks = meter(deals.step, mostly_passing(masks))[1]
    return AT_ONCE * STEPS / meter.seconds


def sparrow_mahjong() -> float:
    """Compiled first, and dealt again as it finishes."""
    jax, pgx, wrappers = map(importlib.import_module, ("jax", "pgx", "pgx.experimental.wrappers"))
    game, meter = pgx.make("sparrow_mahjong"), Meter()
    step = jax.jit(jax.vmap(wrappers.auto_reset(game.step, game.init)))
    keys = jax.random.split(jax.random.PRNGKey(0), AT_ONCE)
    state = jax.jit(jax.vmap(game.init))(keys)
    for number in range(1 + STEPS):
        actions = any_legal(np.asarray(state.legal_action_mask))
        state = meter(lambda *arguments: jax.block_until_ready(step(*arguments)), state, actions, keys)
        meter.seconds *= number > 0
    return AT_ONCE * STEPS / meter.seconds


def oh_hell(steps: int = 20_000) -> float:
    game, rng = importlib.import_module("pyspiel").load_game("oh_hell(players=4,num_tricks_fixed=12)"), Random(0)
    state, began = game.new_initial_state(), time.process_time()
    for _ in range(steps):
        state = game.new_initial_state() if state.is_terminal() else state
        while state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        state.information_state_tensor()
        state.legal_actions_mask()
        state.apply_action(state.legal_actions()[0])
    return steps / (time.process_time() - began)


def pettingzoo(steps: int = 1000) -> float:
    game, meter = env(), Meter()
    game.reset(seed=1)
    for _ in range(steps):
        seen, _, is_over, _, _ = meter(game.last)
        meter(game.reset) if is_over else meter(game.step, mostly_passing(seen["action_mask"][None] > 0)[0])
    return steps / meter.seconds


def observing() -> float:
    deals, meter = VectorEnv(1024, seed=1), Meter()
    masks = deals.reset()[1]
    for _ in range(30):
        masks = deals.step(mostly_passing(masks))[1]
    meter(observe, [deals.deals.as_deal(number).view() for number in range(1024)])
    return 1024 / meter.seconds


def main() -> None:
    use_two_cores()
    vector_env()
    megabytes = peak_megabytes()
    rivals = {"pgx, sparrow mahjong": sparrow_mahjong, "OpenSpiel, Oh Hell": oh_hell}
    measures: dict[str, Callable[[], float]] = {
        OURS: vector_env,
        **rivals,
        "PettingZoo": pettingzoo,
        "observe": observing,
    }
    passes = [{name: measure() for name, measure in measures.items()} for _ in range(3)]
    rates = {name: median(each[name] for each in passes) for name in measures}
    for name, rate in rates.items():
        print(f"{name:24}{rate:12,.0f} a CPU second")
    ratio = rates[OURS] / max(rates[name] for name in rivals)
    print(f"{OURS} is {ratio:.1f} times the faster rival, in {megabytes:.0f} MB.")
    sys.exit(rates[OURS] < TARGET_STEPS or ratio < TARGET_RATIO or megabytes > TARGET_MB)


if __name__ == "__main__":
    main()
