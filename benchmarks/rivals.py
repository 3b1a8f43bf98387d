"""Ways to run a league or a ladder on a `RealField`: ours, an earlier release's, and OpenSkill."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from arena.ratings.noise import Noise
from arena.ratings.settling import Contender, SettlingTerms, Uncertainty
from arena.results import standings
from arena.tournament.leagues import DEFAULT_TERMS, SHAPE
from arena.tournament.matchmaking import Lineup, Shape, next_matches
from arena.tournament.schedule import schedule
from benchmarks.real_fields import RealField, Row

LADDER = Shape(boards=240, tables=1, seconds=10, is_anchored=True)
LADDER_TERMS = SettlingTerms(margin=None, cap=10_000, provisional=500)
_HOUSE = ("0", "0-2", "0-3")
"""On a ladder, the field's first entrant is the house bot."""
_SECONDS_PER_DEAL, _SECONDS_PER_START = 0.001, 0.12
"""About the CPU time of a deal among bots like steady, and of starting a Python bot in a sandbox."""
_schedule = cache(schedule)

Block = Iterable[tuple[Lineup, int]]


def load_release(checkout: Path) -> SimpleNamespace:
    """The modules of another checkout that rate and seat. They are pure, so they can be used beside our own."""

    def unload() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "arena"}

    ours = unload()
    sys.path.insert(0, str(checkout))
    try:
        names = ("rules", "results.standings", "ratings.settling", "tournament.matchmaking")
        return SimpleNamespace(**{name.split(".")[-1]: import_module(f"arena.{name}") for name in names})
    finally:
        sys.path.pop(0)
        unload()
        sys.modules.update(ours)


def fit_of(
    field: RealField, rows: Sequence[Row], release: SimpleNamespace | None = None, has_house: bool = False
) -> Any:
    module = release.standings if release else standings
    rules = release.rules.Rules([str(each) for each in field.rules.variants]) if release else field.rules
    competitors = [module.Competitor(str(entry), is_filler=has_house and not entry) for entry in range(len(field))]
    return module.Fit(competitors, module.Tallies.from_rows(rows), rules)


def round_robin(field: RealField, rng: np.random.Generator, boards: int = 100) -> list[Row]:
    """The matches of a round-robin with its default schedule."""
    order = rng.permutation(len(field))
    return [field.play(order[list(table)].tolist(), boards, rng) for table in _schedule(len(field))]


class Rival(ABC):
    """One run of a method. It plays block by block, and counts what that costs."""

    def __init__(self, field: RealField, seed: int) -> None:
        self.field, self.rng, self.choices = field, np.random.default_rng(seed), Random(seed)
        self.rows: list[Row] = []
        self.deals = self.starts = 0

    @property
    def seconds(self) -> float:
        return _SECONDS_PER_DEAL * self.deals + _SECONDS_PER_START * self.starts

    def play_until(self, deals: int) -> Self:
        while self.deals < deals:
            started: set[str] = set()
            for table, length in self.block():
                if boards := min(length, (deals - self.deals) // 4):
                    self.rows.append(self.field.play([int(name.partition("-")[0]) for name in table], boards, self.rng))
                    self.deals += 4 * boards
                    started.update(table)
            self.starts += 4 * len(started)
        return self

    @abstractmethod
    def block(self) -> Block: ...

    @abstractmethod
    def ratings(self) -> Sequence[float | None]: ...


class Arena(Rival):
    """A league or a ladder, as this checkout would run it, or as `release` would."""

    def __init__(self, field: RealField, seed: int, is_ladder: bool, release: SimpleNamespace | None = None) -> None:
        super().__init__(field, seed)
        self._shape, self._terms = (LADDER, LADDER_TERMS) if is_ladder else (SHAPE, DEFAULT_TERMS)
        self._release = release

    def fit(self) -> Any:
        return fit_of(self.field, self.rows, self._release, self._shape.is_anchored)

    def ratings(self) -> list[float | None]:
        return [row.rating for row in self.fit().rows]

    def block(self) -> Block:
        shape, release, rows = self._shape, self._release, self.fit().rows
        zero, house = (rows[0].rating or 0, _HOUSE) if shape.is_anchored else (0, ())
        contender = release.settling.Contender if release else Contender
        contenders = [
            contender(row.name, row.deals // 4, row.rating and row.rating - zero, standings.error_of(row.low, row.high))
            for row in rows[shape.is_anchored :]
        ]
        if house and (newcomer := next((each for each in contenders if not each.boards), None)):
            return [((newcomer.name, *house), shape.boards if release else shape.length(0))]
        if not release:
            doubts = Uncertainty(contenders, self._terms, Noise.of(self.field.rules))
            return list(next_matches(contenders, doubts, shape, house, self.choices, stops_when_settled=False))
        doubts = release.settling.Doubts(contenders, self._terms)
        tables = release.matchmaking.next_tables(
            contenders, doubts, shape.boards, house, self.choices, lambda names: True, shape.is_anchored, False
        )
        return [(table, shape.boards) for table in islice(tables, shape.tables)]


class OpenSkill(Rival):
    """Plackett-Luce on the ranks of duplicate matches of 24 boards. The least known entry meets those rated nearest.

    `mixing` blurs the ratings by that many of their sigmas for the seating. Little is best for a short run, and more
    for a long one.
    """

    def __init__(self, field: RealField, seed: int, mixing: float) -> None:
        super().__init__(field, seed)
        self._model, self._mixing = import_module("openskill.models").PlackettLuce(), mixing
        self._skills = [self._model.rating() for _ in range(len(field))]
        self._played = np.zeros(len(field))

    def ratings(self) -> list[float]:
        return [skill.mu for skill in self._skills]

    def block(self) -> Block:
        first = int(np.argmin(self._played + self.rng.random(len(self._played))))
        guesses = self.rng.normal(self.ratings(), [self._mixing * skill.sigma for skill in self._skills])
        table = np.argsort(abs(guesses - guesses[first]))[:4].tolist()
        self._played[table] += 1
        yield tuple(map(str, table)), 24
        rated = self._model.rate([[self._skills[entry]] for entry in table], scores=[*map(float, self.rows[-1][5:9])])
        for entry, (skill,) in zip(table, rated, strict=True):
            self._skills[entry] = skill
