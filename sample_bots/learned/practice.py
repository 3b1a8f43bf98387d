"""The second stage: playing, and making more often the moves that turn out better than expected. This is PPO.

A critic that sees all four hands says what to expect. The bot shares its tables with a fixed copy of steady.
"""

from typing import NamedTuple

import numpy as np
from features import AUCTION, INPUTS, MISERE, Array, Features, features_of
from imitation import joined
from network import Network, Policy, by_kind, chances, only_legal

from arena.rules import Call, Variant
from arena.sdk.arrays import FIRST_CALL, unpacked
from arena.training import VectorEnv

LEARNERS_SHARE = 0.55
"""Of the seats."""
_FORCED_MISERES = 0.08
"""The deals in which the lowest hand must bid it, or the bot gives misère up before it has learnt to play one."""
_TRICK_WORTH, _OVERTRICK_WORTH = 0.15, 0.6
"""Beside 1 for winning the deal. Most cards do not decide a deal, but they do win or lose tricks."""
_FAITH_IN_OUTCOME = np.array([0.9, 0.75], np.float32)
"""For chips and for the score: how far a move is judged by what followed, and not by what the critic then expected."""
_BATCHES, _CLIP = 24, 0.2
_CURIOSITY = (0.04, 0.02, 0.02)
_DANGER = np.array([0, 0, 0.3, 0.6, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5] * 4)


class Lessons(NamedTuple):
    """A row for each decision that the learner made."""

    inputs: Array
    legal: Array
    kinds: Array
    chosen: Array
    chance: Array
    surprise: Array
    """How much better it turned out than expected: in chips for a call, and in the score for a card."""
    outcome: Array
    """For the critic: a third of the chips, and the score."""


class _Step(NamedTuple):
    deals: Array
    seats: Array
    features: Features
    chosen: Array
    chance: Array
    expected: Array


class Table:
    """Plays one deal in each place of some environments."""

    def __init__(self, envs: list[VectorEnv], seed: int) -> None:
        self._envs, self._rng = envs, np.random.default_rng(seed)
        self._ends = np.cumsum([len(env.deals.hands) for env in envs])

    def play(self, policy: Policy, copy: Policy, critics: list[Network]) -> tuple[Lessons, float]:
        """With the learner's lead over the copy, in chips per 100 deals."""
        count, rng = self._ends[-1], self._rng
        seen: list[tuple[Array, ...]] = [env.reset() for env in self._envs]
        is_learner, is_live = rng.random((count, 4)) < LEARNERS_SHARE, np.ones(count, bool)
        hands = np.concatenate([env.deals.hands for env in self._envs])
        must_bid = np.where(rng.random(count) < _FORCED_MISERES, (unpacked(hands, 52) @ _DANGER).argmin(axis=1), -1)
        chips, tricks, steps = np.zeros((count, 4)), np.zeros((count, 4)), []
        while is_live.any():
            masks, seats = (np.concatenate([each[part] for each in seen]) for part in (1, 2))
            actions = masks.argmax(axis=1)
            is_forced = (must_bid >= 0) & masks[:, FIRST_CALL]
            actions[is_forced & (seats == must_bid) & masks[:, FIRST_CALL + Call.MISERE]] = FIRST_CALL + Call.MISERE
            if len(deals := np.flatnonzero(is_live & ~is_forced & (masks.sum(axis=1) > 1))):
                features = self._features(seen, deals)
                slots, has_choice = features.legal.argmax(axis=1), features.legal.sum(axis=1) > 1
                own = has_choice & is_learner[deals, seats[deals]]
                slots[has_choice & ~own] = copy.logits(features.where(has_choice & ~own)).argmax(axis=1)
                steps.append(self._choose(policy, critics, features.where(own), deals[own], seats[deals[own]]))
                slots[own] = steps[-1].chosen
                actions[deals] = features.actions(slots)
            seen = [env.step(each) for env, each in zip(self._envs, np.split(actions, self._ends), strict=False)]
            won, done = (np.concatenate([each[part] for each in seen]) for part in (3, 4))
            ended = is_live & done
            chips[ended], is_live[ended] = won[ended], False
            tricks[ended] = np.concatenate([env.last_tricks for env in self._envs])[ended]
        lead = chips[is_learner & (must_bid < 0)[:, None]].mean() / (1 - LEARNERS_SHARE)
        return self._lessons(steps, chips, tricks), 100 * float(lead)

    def _features(self, seen: list[tuple[Array, ...]], deals: Array) -> Features:
        parts = []
        for env, (observations, masks, seats, *_), end in zip(self._envs, seen, self._ends, strict=True):
            first = end - len(seats)
            if len(rows := deals[(first <= deals) & (deals < end)] - first):
                hands = unpacked(
                    env.deals.hands[rows[:, None], (seats[rows, None].astype(int) + np.arange(1, 4)) % 4], 52
                )
                parts.append(features_of(observations[rows], masks[rows], env.deals.rules, hands))
        return joined(parts)

    def _choose(self, policy: Policy, critics: list[Network], features: Features, deals: Array, seats: Array) -> _Step:
        chance = chances(policy.logits(features), features.legal)
        totals = chance.cumsum(axis=1)
        chosen = (totals > self._rng.random((len(deals), 1)) * totals[:, -1:] * 0.99999).argmax(axis=1)
        expected = by_kind(critics, features.inputs, features.kinds)
        return _Step(deals, seats, features, chosen, chance[np.arange(len(deals)), chosen], expected)

    def _lessons(self, steps: list[_Step], chips: Array, tricks: Array) -> Lessons:
        """Going back from the end, each of a seat's decisions is judged by its next."""
        pays = [Variant.OVERTRICKS in env.deals.rules.variants for env in self._envs]
        worth = np.repeat(np.where(pays, _OVERTRICK_WORTH, _TRICK_WORTH), np.diff(self._ends, prepend=0))
        for step in steps:
            worth[step.deals[step.features.kinds == MISERE]] = 0
        won = np.sign(chips)
        sides_tricks = ((won[:, :, None] == won[:, None, :]) * tricks[:, None, :]).sum(axis=2)
        ahead = np.stack([chips / 3, won + (won != 0) * worth[:, None] * (sides_tricks - 6.5)], axis=2)
        lessons = []
        for deals, seats, features, chosen, chance, expected in reversed(steps):
            outcome = ahead[deals, seats]
            ahead[deals, seats] = expected + _FAITH_IN_OUTCOME * (outcome - expected)
            surprise = np.where(features.kinds == AUCTION, *(outcome - expected).T)
            lessons.append((features.inputs, features.legal, features.kinds, chosen, chance, surprise, outcome))
        return Lessons(*map(np.concatenate, zip(*lessons, strict=True)))


def _batches(lessons: Lessons, kind: int, rng: np.random.Generator) -> list[Array]:
    rows = rng.permutation(np.flatnonzero(lessons.kinds == kind))
    return np.array_split(rows, _BATCHES) if len(rows) >= _BATCHES else []


def improve_policy(policy: Policy, lessons: Lessons, rate: float, curiosity: float, seed: int) -> None:
    """`curiosity` scales the reward for keeping several moves in use."""
    for kind, network in enumerate(policy.networks):
        for rows in _batches(lessons, kind, np.random.default_rng(seed)):
            layers, legal, chosen = (
                network.layers(lessons.inputs[rows, :INPUTS]),
                lessons.legal[rows],
                lessons.chosen[rows],
            )
            chance, each = chances(only_legal(layers[-1], legal), legal), np.arange(len(rows))
            surprise = lessons.surprise[rows]
            surprise = np.clip(surprise / (surprise.std() + 1e-6), -8, 8)
            ratio = np.minimum(chance[each, chosen] / lessons.chance[rows], 3)
            push = (surprise * ratio * (np.sign(surprise) * (ratio - 1) < _CLIP)).astype(np.float32)
            slope = chance * push[:, None]
            slope[each, chosen] -= push
            logs = np.log(np.maximum(chance, 1e-9))
            slope += curiosity * _CURIOSITY[kind] * chance * (logs - (chance * logs).sum(axis=1, keepdims=True))
            network.learn(layers, slope, rate)


def improve_critics(critics: list[Network], lessons: Lessons, rate: float, seed: int) -> None:
    for kind, network in enumerate(critics):
        for rows in _batches(lessons, kind, np.random.default_rng(seed)):
            layers = network.layers(lessons.inputs[rows])
            network.learn(layers, layers[-1] - lessons.outcome[rows], rate)
