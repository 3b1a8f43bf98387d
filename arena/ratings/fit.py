"""Least squares on duplicate boards, with the board as the independent sample."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from arena.ratings.tally import Tally

MIN_BOARDS = 20
"""Chips are skewed, and with fewer boards than this an interval would not cover as often as it says."""

Floats = NDArray[np.float64]

# A board's four deals give an entry 4 * (its strength - the mean of the other three), which is this times its strength
# less the table's mean.
_GAIN = 4 * 4 / 3
_CENTRE = np.eye(4) - 1 / 4


class Rating(NamedTuple):
    """In chips per 100 deals. There is no value without deals, and no interval with too few."""

    value: float | None
    low: float | None
    high: float | None


class _Tables(NamedTuple):
    entries: NDArray[np.int64]
    boards: Floats
    sums: Floats
    products: Floats


def rate(count: int, tallies: Sequence[tuple[Sequence[int], Tally]], swing: float) -> list[Rating]:
    """Rate entries 0 to `count` - 1 from tallies, each given with the entries of its table.

    `swing` is the chips that turn on one ordinary contract. Every interval allows for one unseen board of that size, so
    that entries which have not yet differed are not reported as known to be equal.
    """
    if not tallies:
        return [Rating(None, None, None)] * count
    tables = _merged(tallies)
    boards = _by_entry(count, tables.entries, np.repeat(tables.boards[:, None], 4, axis=1))
    normal = _by_pair(count, tables.entries, _GAIN * tables.boards[:, None, None] * _CENTRE)
    # The pseudo-inverse puts the mean strength at zero.
    inverse = np.linalg.pinv(normal, rcond=1e-12, hermitian=True)
    strength = inverse @ _by_entry(count, tables.entries, tables.sums[:, :4])
    per_board = 1 / np.maximum(boards, 1)
    fines = _by_entry(count, tables.entries, tables.sums[:, 4:]) * per_board

    expected = np.hstack([_GAIN * strength[tables.entries] @ _CENTRE, fines[tables.entries]])
    by_board, by_table = _residual_products(tables, expected)
    influence = np.hstack([inverse, -np.diag(per_board) / 4])
    columns = np.hstack([tables.entries, tables.entries + count])
    unseen = (swing * np.diag(inverse)) ** 2
    fitted = (np.count_nonzero(boards) - 1) / 3

    def half_width(products: Floats, clusters: Floats, total: float) -> Floats:
        kept = max(1 - fitted / total, 1e-9)
        variance = ((influence @ _by_pair(2 * count, columns, products)) * influence).sum(axis=1) / kept
        freedom = clusters * kept
        widths = stdtrit(np.maximum(freedom, 1), 0.975) * np.sqrt(np.maximum(variance, 0) + unseen)
        return np.where(freedom >= 1, widths, np.nan)

    half = half_width(by_board, boards, tables.boards.sum())
    if len(tables.boards) != comb(count, 4) or np.ptp(tables.boards):
        # Who met whom is then a matter of luck as well.
        met = _by_entry(count, tables.entries, np.ones_like(tables.entries, dtype=float))
        half = np.maximum(half, half_width(by_table, met, len(tables.boards)))

    ratings = []
    for value, width, played in zip(100 * (strength - fines / 4), 100 * half, boards, strict=True):
        if played < MIN_BOARDS or np.isnan(width):
            ratings.append(Rating(_rounded(value) if played else None, None, None))
        else:
            ratings.append(Rating(_rounded(value), _rounded(value - width), _rounded(value + width)))
    return ratings


def _rounded(value: float) -> float:
    """Without the noise of floating point, equal scores give equal ratings, and zero has no sign."""
    return round(float(value), 6) + 0.0


def _merged(tallies: Sequence[tuple[Sequence[int], Tally]]) -> _Tables:
    """One row for each set of four entries. The sums are whole numbers, so their order cannot matter."""
    entries = np.array([table for table, _ in tallies])
    order = np.argsort(entries, axis=1)
    columns = np.hstack([order, order + 4])
    rows = np.arange(len(tallies))[:, None]
    sums = np.array([tally.sums for _, tally in tallies])[rows, columns]
    products = np.array([tally.products for _, tally in tallies]).reshape(-1, 8, 8)
    products = products[rows[:, :, None], columns[:, :, None], columns[:, None, :]]
    distinct, row_of = np.unique(entries[rows, order], axis=0, return_inverse=True)

    def merged(values: NDArray[np.int64]) -> Floats:
        total = np.zeros((len(distinct), *values.shape[1:]), dtype=np.int64)
        np.add.at(total, row_of.ravel(), values)
        return total.astype(float)

    return _Tables(distinct, merged(np.array([tally.boards for _, tally in tallies])), merged(sums), merged(products))


def _residual_products(tables: _Tables, expected: Floats) -> tuple[Floats, Floats]:
    """For each table: the outer products of its boards' residuals, summed; and that of their sum."""
    crossed = tables.sums[:, :, None] * expected[:, None, :]
    squared = tables.boards[:, None, None] * expected[:, :, None] * expected[:, None, :]
    total = tables.sums - tables.boards[:, None] * expected
    return tables.products - crossed - crossed.transpose(0, 2, 1) + squared, total[:, :, None] * total[:, None, :]


def _by_entry(count: int, entries: NDArray[np.int64], values: Floats) -> Floats:
    return np.bincount(entries.ravel(), values.ravel(), count).astype(float)


def _by_pair(count: int, entries: NDArray[np.int64], values: Floats) -> Floats:
    return _by_entry(count * count, entries[:, :, None] * count + entries[:, None, :], values).reshape(count, count)
