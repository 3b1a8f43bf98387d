"""Who meets whom."""

from itertools import combinations
from math import ceil, comb, gcd

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError

MAX_MATCHES = 100_000
SMALL = comb(10, 4)
"""Up to this many tables, all are played."""
_SWAPS_TRIED = 60_000_000
"""Bounds the time spent on evening out a schedule, at a few seconds."""

Schedule = tuple[tuple[int, ...], ...]


def schedule_size(entries: int, wanted: int | None = None) -> int:
    """The fewest matches, from `wanted` up, in which all entries play equally often.

    By default that is every table of a small field, and for a large one enough for each pair to meet once on average.
    """
    wanted = wanted or min(comb(entries, 4), max(SMALL, ceil(comb(entries, 2) / 6)))
    step = entries // gcd(entries, 4)
    matches = ceil(wanted / step) * step
    if matches > MAX_MATCHES:
        raise InputError(f"that makes {matches:,} matches, and a run has {MAX_MATCHES:,} at most; see --matches")
    return matches


def schedule(entries: int, wanted: int | None = None) -> Schedule:
    """Tables of four, in which pairs meet about equally often. It depends on its arguments alone."""
    whole, rest = divmod(schedule_size(entries, wanted), comb(entries, 4))
    tables = list(combinations(range(entries), 4)) * whole if whole else []
    if rest:
        # The old generator, since its stream is frozen.
        rng = np.random.RandomState(0)
        seats, met = _greedy(entries, rest, rng)
        _even_out(seats, met, rng)
        tables += [tuple(sorted(table)) for table in seats.tolist()]
    return tuple(tables)


def _greedy(entries: int, matches: int, rng: np.random.RandomState) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Seat next, of those who have played least, the one who has met this table least. Also counts the meetings."""
    seats = np.zeros((matches, 4), dtype=np.int64)
    met = np.zeros((entries, entries), dtype=np.int64)
    played = np.zeros(entries)
    for table in seats:
        costs = played * (4 * matches) + rng.random_sample(entries)
        for place in range(4):
            table[place] = entry = costs.argmin()
            costs += met[entry]
            costs[entry] = np.inf
        played[table] += 1
        _count(met, table, +1)
    return seats, met


def _count(met: NDArray[np.int64], table: NDArray[np.int64], change: int) -> None:
    met[table[:, None], table] += change * (table[:, None] != table)


def _even_out(seats: NDArray[np.int64], met: NDArray[np.int64], rng: np.random.RandomState) -> None:
    """Swap entries between tables while that lowers the sum of the squares of the pairs' meetings."""
    entries = len(met)
    fair = 6 * len(seats) / comb(entries, 2)
    tries = min(_SWAPS_TRIED // seats.size, 5000)
    while tries > 0:
        crowding = met[seats[:, :, None], seats[:, None, :]].max(axis=2)
        if crowding.max() <= ceil(fair) and np.sort(met, axis=1)[:, 1].min() >= int(fair):
            return
        crowded = np.argwhere(crowding >= min(crowding.max(), ceil(fair) + 1))
        for match, place in rng.permutation(crowded)[: min(tries, 200)]:
            tries -= 1
            entry, companions = seats[match, place], np.delete(seats[match], place)
            meetings, joining = met[entry][seats], met[companions].sum(axis=0)
            changes = joining[seats] - joining[entry] + meetings.sum(axis=1, keepdims=True) - meetings + 6
            changes -= sum(met[seats, np.roll(seats, turn, axis=1)] for turn in (1, 2, 3))
            changes -= 4 * np.isin(seats, companions).sum(axis=1, keepdims=True)
            changes[np.isin(seats, seats[match]) | (seats == entry).any(axis=1, keepdims=True)] = 1
            # A swap that changes nothing is made too, since it may open the way for a better one.
            if changes.min() <= 0:
                best = np.argwhere(changes == changes.min())
                other, other_place = best[rng.randint(len(best))]
                for table in (seats[match], seats[other]):
                    _count(met, table, -1)
                seats[match, place], seats[other, other_place] = seats[other, other_place], entry
                for table in (seats[match], seats[other]):
                    _count(met, table, +1)
