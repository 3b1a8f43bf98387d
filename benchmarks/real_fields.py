"""Fields of entrants whose matches are drawn from boards that real bots played."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.played_boards import PlayedBoards

WILD = -1
"""The program that bids as high as it can."""
_BOARDS_FOR_TRUTH = 3_000_000
_GIFT_CHIPS = 2

Row = list[int]
"""A match, as `Tallies.from_rows` takes it."""


class Entrant(NamedTuple):
    """A bot that plays each board as one of two programs, and may be working for a friend."""

    program: int
    other: int = 0
    share: float = 0
    """Of its boards, on which it plays as the other program."""
    friend: int | None = None
    """If it has one, it plays as the other program only at that entrant's tables."""
    moods: float = 1
    """The share of its matches in which it plays as the other program at all."""
    gift: float = 0
    """The chips a deal that pass straight from it to its friend. No real play does this so cleanly."""


class RealField:
    """Some entrants, and the matches that they would play."""

    def __init__(self, boards: PlayedBoards, entrants: Sequence[Entrant]) -> None:
        self.boards, self.entrants, self.rules = boards, entrants, boards.cast.rules
        programs = boards.cast.programs
        self._choices = np.array([(each.program, each.other % len(programs)) for each in entrants])
        self._shares = np.array([each.share for each in entrants])
        self.sound = [
            index for index, pair in enumerate(self._choices) if all(programs[each].is_sound for each in pair)
        ]

    def __len__(self) -> int:
        return len(self.entrants)

    @cached_property
    def truth(self) -> NDArray[np.float64]:
        """The sound entrants' ratings, after endless play at every table among themselves."""
        rng, count = np.random.default_rng(0), len(self.sound)
        seats = rng.integers(count, size=(_BOARDS_FOR_TRUTH, 4))
        seats = seats[(np.diff(np.sort(seats), axis=1) > 0).all(axis=1)]
        tables = np.array(self.sound)[seats]
        chips = self._chips(tables, self._shares[tables], rng)
        means = np.bincount(seats.ravel(), chips.ravel()) / np.bincount(seats.ravel())
        return np.asarray(25 * means * (count - 1) / count)

    def wrong_pairs(self, ratings: Sequence[float | None]) -> float:
        """The share of the pairs of sound entrants that these ratings put in the wrong order."""
        theirs = np.array([ratings[index] or 0 for index in self.sound])
        agreement = np.sign(np.subtract.outer(theirs, theirs) * np.subtract.outer(self.truth, self.truth))
        return float((1 - agreement[np.triu_indices(len(theirs), 1)]).mean() / 2)

    def play(self, table: Sequence[int], boards: int, rng: np.random.Generator) -> Row:
        seated = [self.entrants[index] for index in table]
        shares = [each.share * (each.friend in (None, *table) and rng.random() < each.moods) for each in seated]
        chips = self._chips(np.tile(table, (boards, 1)), np.array(shares), rng)
        for place, each in enumerate(seated):
            if each.gift and each.friend is not None and each.friend in table:
                gifts = _GIFT_CHIPS * rng.binomial(4, each.gift / _GIFT_CHIPS, boards)
                chips[:, place] -= gifts
                chips[:, list(table).index(each.friend)] += gifts
        return row_of(table, chips)

    def _chips(
        self, tables: NDArray[np.int64], shares: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.int64]:
        return self.boards.draw(self._choices[tables, (rng.random(tables.shape) < shares).astype(int)], rng)


def row_of(table: Sequence[int], chips: NDArray[np.int64]) -> Row:
    """The match in which that table won those chips, with a row for each board, and was not fined."""
    scores = np.hstack([chips, np.zeros_like(chips)])
    return [*table, len(chips), *scores.sum(axis=0).tolist(), *(scores.T @ scores).ravel().tolist(), *[0] * 8]


def each_program(boards: PlayedBoards) -> RealField:
    """A field with one entrant for each program but the wild one."""
    return RealField(boards, [Entrant(program) for program in range(len(boards.cast.programs) - 1)])


def mixed(boards: PlayedBoards, sound: int, poor: int, seed: int = 0) -> RealField:
    """Steady, and entrants that each mix two programs. One of a poor entrant's two is poor."""
    rng, programs = np.random.default_rng(seed), boards.cast.programs[:WILD]
    of_kind: Mapping[bool, list[int]] = {
        kind: [index for index, each in enumerate(programs) if each.is_sound == kind] for kind in (True, False)
    }
    entrants = [Entrant(0)]
    for is_sound in [True] * (sound - 1) + [False] * poor:
        program, other = int(rng.choice(of_kind[True])), int(rng.choice(of_kind[is_sound]))
        entrants.append(Entrant(program, other, rng.uniform(0 if is_sound else 0.4, 1)))
    return RealField(boards, entrants)
