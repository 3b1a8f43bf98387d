"""Choosing the tables of a round-robin, so that all entries play equally often and all pairs meet about equally often.

Every possible table is played as many whole times as fit. The remaining tables are seated greedily, group by group, and
then improved by swapping entries between tables. Throughout, `met[a, b]` counts the meetings of two entries, and
`seats` has a row of four entries for each table.
"""

from collections.abc import Iterator
from itertools import combinations, count
from math import ceil, comb, gcd

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError

MAX_MATCHES = 100_000
SMALL = comb(10, 4)
"""A field with up to this many possible tables plays them all."""
GROUP = 40
"""A field of more entries than this is split into groups of at most this many, which change from round to round.

A group fits in one block (see `capacity.MAX_ENTRIES`), so that a block's bots have many matches among themselves.
"""
_FEWEST_IN_A_ROUND = 4
"""A round has at least this many matches for each entry. With fewer, starting the bots would take most of the time."""
_MOST_SWAPS, _SWAPS_TRIED = 5000, 60_000_000
"""These bounds keep the time spent on evening out a schedule to a few seconds."""

Schedule = tuple[tuple[int, ...], ...]


def schedule_size(entries: int, wanted: int | None = None) -> int:
    """Return the fewest matches, from `wanted` up, in which all entries play equally often.

    By default a small field plays every table, and a large field plays enough for each pair to meet once on average.
    """
    wanted = wanted or min(comb(entries, 4), max(SMALL, ceil(comb(entries, 2) / 6)))
    step = entries // gcd(entries, 4)
    matches = ceil(wanted / step) * step
    if matches > MAX_MATCHES:
        raise InputError(f"that makes {matches:,} matches, and a run has {MAX_MATCHES:,} at most; see --matches")
    return matches


def schedule(entries: int, wanted: int | None = None) -> Schedule:
    """Return tables of four in which pairs meet about equally often. The same arguments give the same tables."""
    whole, rest = divmod(schedule_size(entries, wanted), comb(entries, 4))
    tables = list(combinations(range(entries), 4)) * whole if whole else []
    if rest:
        # numpy's old generator is used because its stream never changes between versions.
        rng = np.random.RandomState(0)
        met, played = np.zeros((entries, entries), dtype=np.int32), np.zeros(entries, dtype=np.int64)
        for group, share in _groups(entries, 4 * rest // entries):
            if len(group) >= 4 and (matches := int((share - played[group]).sum()) // 4) > 0:
                pairs = np.ix_(group, group)
                theirs = met[pairs].astype(np.int64)
                seats = _greedy(matches, played[group].astype(float), theirs, rng)
                _even_out(seats, theirs, min(_SWAPS_TRIED // seats.size, _MOST_SWAPS * matches // rest), rng)
                _part_the_crowded(seats, theirs, most=int(6 * rest / comb(entries, 2) + 1.5))
                met[pairs] = theirs
                played += np.bincount(group[seats].ravel(), minlength=entries)
                tables += [tuple(sorted(table)) for table in group[seats].tolist()]
    return tuple(tables)


def _groups(entries: int, matches_each: int) -> Iterator[tuple[NDArray[np.int64], int]]:
    """Yield each group in turn, with the number of matches that its entries should have played by its end.

    The entries are laid out in rows of a prime length, and a round's groups are the lines of one slope. Two entries of
    different rows then share a group in just one round. The whole field comes last, to seat what was left over.
    """
    everyone = np.arange(entries)
    if entries > GROUP:
        width = next(each for each in count(ceil(entries / GROUP)) if all(each % by for by in range(2, each)))
        row, column = divmod(everyone, width)
        rounds = [(column + slope * row) % width for slope in range(width)]
        if width**2 <= entries and np.bincount(row % width).max() <= GROUP:
            rounds.append(row % width)
        rounds = rounds[: max(1, matches_each // _FEWEST_IN_A_ROUND)]
        for number, lines in enumerate(rounds, 1):
            for line in range(width):
                yield np.flatnonzero(lines == line), matches_each * number // len(rounds)
    yield everyone, matches_each


def _greedy(
    matches: int, played: NDArray[np.float64], met: NDArray[np.int64], rng: np.random.RandomState
) -> NDArray[np.int64]:
    """Return `matches` new tables, and add them to the counts in `played` and `met`.

    Each seat goes to an entry that has played least, and among those to the entry that has met the table least.
    """
    seats = np.zeros((matches, 4), dtype=np.int64)
    weight = 4 * (matches + met.max())
    for table in seats:
        costs = played * weight + rng.random_sample(len(met))
        for place in range(4):
            table[place] = entry = costs.argmin()
            costs += met[entry]
            costs[entry] = np.inf
        played[table] += 1
        _count(met, table, +1)
    return seats


def _count(met: NDArray[np.int64], table: NDArray[np.int64], change: int) -> None:
    met[table[:, None], table] += change * (table[:, None] != table)


def _even_out(seats: NDArray[np.int64], met: NDArray[np.int64], tries: int, rng: np.random.RandomState) -> None:
    """Swap entries between tables while that lowers the sum of the squares of the pairs' meetings."""
    fair = int(met.sum()) // 2 / comb(len(met), 2)
    while tries > 0:
        crowding = met[seats[:, :, None], seats[:, None, :]].max(axis=2)
        if crowding.max() <= ceil(fair) and np.sort(met, axis=1)[:, 1].min() >= int(fair):
            return
        crowded = np.argwhere(crowding >= min(crowding.max(), ceil(fair) + 1))
        for match, place in rng.permutation(crowded)[: min(tries, 200)]:
            tries -= 1
            entry, companions = seats[match, place], np.delete(seats[match], place)
            meetings, joining = met[entry][seats], met[companions].sum(axis=0)
            # For every seat, this measures how the sum of squares would change if `entry` were swapped into it.
            changes = joining[seats] - joining[entry] + meetings.sum(axis=1, keepdims=True) - meetings + 6
            changes -= sum(met[seats, np.roll(seats, turn, axis=1)] for turn in (1, 2, 3))
            changes -= 4 * np.isin(seats, companions).sum(axis=1, keepdims=True)
            changes[np.isin(seats, seats[match]) | (seats == entry).any(axis=1, keepdims=True)] = 1
            # A swap that changes nothing is made too, since it may open the way for a better one.
            if changes.min() <= 0:
                best = np.argwhere(changes == changes.min())
                _swap(seats, met, (match, place), tuple(best[rng.randint(len(best))]))


def _part_the_crowded(seats: NDArray[np.int64], met: NDArray[np.int64], most: int) -> None:
    """Separate each pair that meets more than `most` times, by the cheapest swap that takes no pair above `most`."""
    for match, place in np.argwhere(met[seats[:, :, None], seats[:, None, :]].max(axis=2) > most):
        entry, companions = seats[match, place], np.delete(seats[match], place)
        if met[entry, companions].max() <= most:
            continue
        costs = np.where(met < most, met, np.inf)
        joining = sum(costs[entry][np.roll(seats, turn, axis=1)] for turn in (1, 2, 3))
        changes = joining + costs[companions].sum(axis=0)[seats]
        changes[np.isin(seats, seats[match]).any(axis=1)] = np.inf
        if changes.min() < np.inf:
            _swap(seats, met, (match, place), divmod(int(changes.argmin()), 4))


def _swap(seats: NDArray[np.int64], met: NDArray[np.int64], one: tuple[int, ...], other: tuple[int, ...]) -> None:
    """Exchange the entries in two seats, each given as a match and a place, and keep `met` up to date."""
    for table in (seats[one[0]], seats[other[0]]):
        _count(met, table, -1)
    seats[one], seats[other] = seats[other], seats[one]
    for table in (seats[one[0]], seats[other[0]]):
        _count(met, table, +1)
