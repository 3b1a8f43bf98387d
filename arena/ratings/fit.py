"""Least squares on duplicate boards, with the board as the independent sample."""

from collections.abc import Sequence
from math import comb
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from arena.ratings.estimates import Floats, Ratings, Spread
from arena.ratings.tally import Tally

MIN_BOARDS = 20
"""Chips are skewed, and with fewer boards than this an interval would not cover as often as it says."""

Integers = NDArray[np.int64]

# A board's four deals give an entry 4 * (its strength - the mean of the other three), which is this times its strength
# less the table's mean.
_GAIN = 4 * 4 / 3
_CENTRE = np.eye(4) - 1 / 4


class Matches(NamedTuple):
    """The tallies of many matches, a row for each. An entry may hold more than one place in a match."""

    entries: Integers
    boards: Integers
    sums: Integers
    products: Integers

    @staticmethod
    def of(tallies: Sequence[tuple[Sequence[int], Tally]]) -> "Matches":
        rows = [[*entries, tally.boards, *tally.sums, *tally.products] for entries, tally in tallies]
        return Matches.from_rows(np.array(rows, dtype=np.int64))

    @staticmethod
    def from_rows(numbers: Integers) -> "Matches":
        """Each match is its four entries, and then its tally's boards, sums and products."""
        rows = numbers.reshape(-1, 4 + 1 + 8 + 64)
        # In a fixed order, so that even the rounding is the same however the results came.
        rows = rows[np.lexsort(rows[:, :13].T)]
        return Matches(rows[:, :4], rows[:, 4], rows[:, 5:13], rows[:, 13:].reshape(-1, 8, 8))


def rate(count: int, matches: Matches, swing: float) -> Ratings:
    """Rate entries 0 to `count` - 1.

    `swing` is the chips that turn on one ordinary contract. Every interval allows for one unseen board of that size, so
    that entries which have not yet differed are not reported as known to be equal.
    """
    entries, sums = matches.entries, matches.sums
    boards = _by_entry(count, entries, matches.boards[:, None])
    weights = _GAIN * matches.boards[:, None, None]
    normal = _by_pair(count, entries, weights * _CENTRE)
    groups = _groups(normal != 0)
    # Adding each group's mean makes the equations solvable, and puts that mean at zero.
    means = (groups[:, None] == groups) / np.bincount(groups)[groups]
    inverse = np.linalg.inv(normal + means) - means
    strength = inverse @ _by_entry(count, entries, sums[:, :4])
    per_board = 1 / np.maximum(boards, 1)
    fines = _by_entry(count, entries, sums[:, 4:]) * per_board

    def covariance(products: Floats) -> Floats:
        """Of the ratings, given that of each match's sums."""
        result: Floats = inverse @ _by_pair(count, entries, products[:, :4, :4]) @ inverse
        if fines.any():
            crossed = inverse @ _by_pair(count, entries, products[:, :4, 4:]) * per_board / 4
            result += _by_pair(count, entries, products[:, 4:, 4:]) * np.outer(per_board, per_board) / 16
            result -= crossed + crossed.T
        return 100**2 * result

    expected: Floats = np.hstack([_GAIN * strength[entries] @ _CENTRE, fines[entries]])
    residual: Floats = np.subtract(sums, matches.boards[:, None] * expected)
    # How far each match's own chips pull the fit towards them, which makes its residuals look smaller than they are.
    pull = weights * (_CENTRE @ inverse[entries[:, :, None], entries[:, None, :]] @ _CENTRE)
    used = _by_entry(count, entries, np.einsum("mii->mi", pull) * 4 / 3)

    by_board: Floats = matches.products - _outer(sums, expected) - _outer(expected, residual)
    kept = 1 - np.einsum("mii->m", pull) / 3 / matches.boards
    freedom = np.where(boards >= MIN_BOARDS, boards - used, 0)
    spreads = [Spread(covariance(by_board / np.maximum(kept, 1e-9)[:, None, None]), freedom)]
    if not _is_full(count, matches):
        # Who met whom is then a matter of luck as well.
        residual[:, :4] = _unshrunk(residual[:, :4], pull)
        spreads.append(Spread(covariance(_outer(residual, residual)), _by_entry(count, entries, np.ones(1)) - used))
    return Ratings(np.where(boards > 0, 100 * (strength - fines / 4), np.nan), groups, spreads, 100 * swing * inverse)


def _groups(have_met: NDArray[np.bool_]) -> Integers:
    # Most fields have all met, and then a table need not wait for that part of scipy to load.
    if have_met.all():
        return np.zeros(len(have_met), np.int64)
    return scipy.sparse.csgraph.connected_components(have_met, directed=False)[1].astype(np.int64)


def _is_full(count: int, matches: Matches) -> bool:
    """Whether all tables of four have played equally."""
    if len(matches.boards) != comb(count, 4) or len(set(matches.boards)) > 1:
        return False
    return len({frozenset(table) for table in matches.entries.tolist() if len(set(table)) == 4}) == comb(count, 4)


def _unshrunk(residuals: Floats, pull: Floats) -> Floats:
    """Bell and McCaffrey's correction for few clusters. Nothing is learnt of a match that the fit follows exactly."""
    kept, axes = np.linalg.eigh(np.eye(4) - pull)
    scales = np.where(kept > 1e-6, 1 / np.sqrt(np.maximum(kept, 1e-6)), 0)
    return np.asarray(np.einsum("mij,mj->mi", axes, scales * np.einsum("mij,mi->mj", axes, residuals)))


def _outer(first: NDArray[Any], second: Floats) -> Floats:
    return np.asarray(first[:, :, None] * second[:, None, :])


def _by_entry(count: int, entries: Integers, values: Floats | Integers) -> Floats:
    return np.bincount(entries.ravel(), np.broadcast_to(values, entries.shape).ravel(), count).astype(float)


def _by_pair(count: int, entries: Integers, values: Floats) -> Floats:
    return _by_entry(count * count, entries[:, :, None] * count + entries[:, None, :], values).reshape(count, count)
