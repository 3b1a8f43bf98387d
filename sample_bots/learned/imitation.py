"""The first stage: copying steady, which is far quicker than finding out from nothing how the game is played."""

import time
from random import Random
from typing import Any

import numpy as np
from features import KINDS, Features, features_of
from network import Policy, chances, only_legal

from arena.rules import SEATS, Contract, Deal, Rules
from arena.sdk.arrays import MOVES, observe
from arena.training import load

_USUAL_CONTRACTS = (None, Contract.PROP_AND_COP, Contract.SOLO)
_SHARE_PLAYED_OUT = 0.25
"""Of those, so that the rare contracts have enough examples."""
_ACTION_OF = {move: action for action, move in enumerate(MOVES)}
_BATCHES = (256, 512, 128)
_RATE = 2e-3


def watch_steady(games: list[Rules], seconds: float, seed: int) -> Features:
    """Its decisions, with the slot that it chose in place of `slots`."""
    rng, ends, found = Random(seed), time.monotonic() + seconds, list[Features]()
    teachers: dict[Rules, Any] = {rules: load("steady", rules) for rules in games}
    while not found or time.monotonic() < ends:
        rules, views, actions = rng.choice(games), [], []
        methods = (teachers[rules].bid, teachers[rules].choose_trump, teachers[rules].play)
        for _ in range(100):
            deal = Deal.shuffled(rng, rng.choice(SEATS), rules)
            is_played_out = rng.random() < _SHARE_PLAYED_OUT
            while not deal.is_over and (is_played_out or not deal.contract or deal.contract not in _USUAL_CONTRACTS):
                move = deal.legal[0]
                if len(deal.legal_ids) > 1:
                    views.append(deal.view())
                    actions.append(_ACTION_OF[move := methods[deal.phase](views[-1])])
                deal.apply(move)
                deal = deal.goulash(rng.randint(1, 51)) if deal.goulash_follows else deal
        features = features_of(*observe(views), rules)
        found.append(features._replace(slots=features.slots_of(np.array(actions))))
    examples = joined(found)
    return examples.where(examples.legal.sum(axis=1) > 1)


def joined(parts: list[Features]) -> Features:
    return Features(*map(np.concatenate, zip(*parts, strict=True)))


def imitate(policy: Policy, examples: Features, kinds: list[int], seconds: float, seed: int) -> dict[int, float]:
    """Train the networks of those kinds. Returns how often each agreed with steady at the end."""
    rng, began, agreed = np.random.default_rng(seed), time.monotonic(), dict.fromkeys(kinds, 0.0)
    rows_of = [np.flatnonzero(examples.kinds == kind) for kind in KINDS]
    while (left := 1 - (time.monotonic() - began) / seconds) > 0:
        for kind in kinds:
            inputs, legal, chosen, _ = examples.where(rng.choice(rows_of[kind], _BATCHES[kind]))
            layers = policy.networks[kind].layers(inputs)
            slope = chances(only_legal(layers[-1], legal), legal)
            agreed[kind] += 0.01 * ((slope.argmax(axis=1) == chosen).mean() - agreed[kind])
            slope[np.arange(len(chosen)), chosen] -= 1
            policy.networks[kind].learn(layers, slope, _RATE * left)
    return agreed
