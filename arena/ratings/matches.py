"""Many matches as arrays, and the sums over them that a fit is made of.

A match has four *places*, each held by an entry. Throughout the package, an array has one of four shapes:

- A value "for each place" is (matches, 4). Indexing a value for each entry by `Matches.entries` gives this shape.
- A value "for each two places" is (matches, 4, 4). Given a value for each place, `x[:, :, None]` is the first place's
  and `x[:, None, :]` is the second's.
- A value "for each entry" is (entries,). `by_entry` adds up the first shape into this one.
- A "matrix of entries" is (entries, entries). `by_pair` adds up the second shape into this one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from arena.ratings.tally import Tally

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

PLACES = 4
IS_OTHER = 1 - np.eye(PLACES)
"""For each two places of a match, this is 1 if they are different places and 0 if they are the same."""
SCORE_PER_CHIP = 100 * 3 / 16
"""This factor turns an entry's chips on one board into its lead over the table's mean, in chips per 100 deals.

With strengths in chips per deal, a board's four deals give an entry 4 * (its strength - the other three's mean), which
equals 16/3 * (its strength - the mean of all four).
"""
SCORE_PER_FINE = 100 / 4


@dataclass(frozen=True)
class Matches:
    """The tallies of many matches, with a row for each. An entry may hold more than one place in a match."""

    count: int
    """This is the number of entries. They are numbered from 0, and some may not have played."""
    entries: Integers
    boards: Integers
    sums: Integers
    """A row holds each place's chips, and then each place's fines."""
    products: Integers
    """For each match, these are the sums over its boards of the products of each two of those eight figures."""
    numbers: Integers
    """A match's number is its position in the order in which the matches were given."""

    @staticmethod
    def of(count: int, tallies: Sequence[tuple[Sequence[int], Tally]]) -> "Matches":
        """Make the matches from each one's four entries and its tally."""
        rows = [[*entries, tally.boards, *tally.sums, *tally.products] for entries, tally in tallies]
        return Matches.from_rows(count, np.array(rows, dtype=np.int64))

    @staticmethod
    def from_rows(count: int, numbers: Integers) -> "Matches":
        """Make the matches from rows that each hold four entries, and then a tally's boards, sums and products."""
        rows = numbers.reshape(-1, 4 + 1 + 8 + 64)
        entries, boards, sums, products = rows[:, :4], rows[:, 4], rows[:, 5:13], rows[:, 13:]
        return Matches(count, entries, boards, sums, products.reshape(-1, 8, 8), np.arange(len(rows)))

    def in_fixed_order(self) -> "Matches":
        """Return the same matches, sorted so that even the rounding of their sums is the same however they came."""
        order = np.lexsort((*self.entries.T, self.boards, *self.sums.T))
        columns = self.entries, self.boards, self.sums, self.products, self.numbers
        return Matches(self.count, *(column[order] for column in columns))

    @cached_property
    def scores(self) -> Floats:
        """Each place's score: by how much it seemed stronger than its table's mean, in chips per 100 deals."""
        return SCORE_PER_CHIP * self.sums[:, :PLACES] / self.boards[:, None]

    @cached_property
    def fines(self) -> Floats:
        """Each place's fines, in chips per 100 deals."""
        return SCORE_PER_FINE * self.sums[:, PLACES:] / self.boards[:, None]

    @cached_property
    def boards_of_each(self) -> Floats:
        """The number of boards that each entry has played."""
        return self.by_entry(self.boards[:, None])

    @cached_property
    def fines_of_each(self) -> Floats:
        """Each entry's fines, in chips per 100 deals."""
        return ratio(self.by_entry(self.boards[:, None] * self.fines), self.boards_of_each)

    @cached_property
    def groups(self) -> Integers:
        """A number for each entry, which it shares with all those that a chain of matches links it to."""
        have_met = self.by_pair(np.ones(1)) > 0
        # Most fields have all met, and then a table need not wait for that part of scipy to load.
        if have_met.all():
            return np.zeros(self.count, np.int64)
        return scipy.sparse.csgraph.connected_components(have_met, directed=False)[1].astype(np.int64)

    @property
    def is_even(self) -> bool:
        """Whether every table of four has played, and all equally. Who met whom is then no matter of luck."""
        if len(self.boards) < comb(self.count, PLACES):
            return False
        # Read as the digits of a number, a match's sorted entries name its table.
        table_names = np.sort(self.entries) @ self.count ** np.arange(PLACES)
        tables, of_match = np.unique(table_names, return_inverse=True)
        return len(tables) == comb(self.count, PLACES) and len(set(np.bincount(of_match, self.boards))) == 1

    def by_entry(self, values: NDArray[Any]) -> Floats:
        """Add up a value for each place of each match, by the entry that holds the place."""
        spread_out = np.broadcast_to(values, self.entries.shape).ravel()
        return np.bincount(self.entries.ravel(), spread_out, self.count).astype(float, copy=False)

    def by_pair(self, values: Floats) -> Floats:
        """Add up a value for each two places of each match, into a matrix of entries."""
        spread_out = np.broadcast_to(values, (len(self.entries), PLACES, PLACES)).ravel()
        return np.bincount(self._cells, spread_out, self.count**2).astype(float, copy=False).reshape(self.count, -1)

    @cached_property
    def _cells(self) -> Integers:
        """For each two places of each match, the index of their entries' cell in a flattened matrix of entries."""
        return (self.entries[:, :, None] * self.count + self.entries[:, None, :]).ravel()


def leads(values: Floats) -> Floats:
    """Return for each two places of each match the first place's value less the second's."""
    return values[:, :, None] - values[:, None, :]


def row_sums(values: Floats) -> Floats:
    """Add up along the last axis. For so short an axis, this is several times as quick as `sum`."""
    return (values.reshape(-1, PLACES) @ np.ones(PLACES)).reshape(values.shape[:-1])


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """Divide, taking a share of nothing to be zero."""
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.inf))
