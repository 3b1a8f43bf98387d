"""Laying out a run in stages: how many go on to each, and what they then play."""

from collections.abc import Sequence
from math import ceil, comb

from arena.errors import InputError
from arena.results.plan import FEWEST_IN_A_STAGE, MOST_STAGES, Stage
from arena.tournament.schedule import MAX_MATCHES, SMALL, schedule, schedule_size

LARGE_FIELD = 48
"""From this many bots on, a second stage finds the best one much sooner."""

_SHORT_MATCH, _LONG_MATCH = 12, 240
"""In boards."""
_SEATINGS = 6
"""The ways to sit four round a table. A match plays each equally often."""


def stage_sizes(entrants: int, stages: int) -> list[int]:
    """The entrants in each stage after the first. Each keeps the same share of the one before, down to the fewest."""
    if not 1 <= stages <= MOST_STAGES:
        raise InputError(f"there can be from 1 to {MOST_STAGES} stages")
    if stages > 1 and entrants < (fewest := FEWEST_IN_A_STAGE + stages - 1):
        raise InputError(
            f"{stages} stages need at least {fewest} bots, since each stage is smaller than the "
            f"one before, and none has fewer than {FEWEST_IN_A_STAGE}"
        )
    return [round(entrants * (FEWEST_IN_A_STAGE / entrants) ** (stage / (stages - 1))) for stage in range(1, stages)]


def matches_for(entries: int, boards_each: int) -> tuple[int, int]:
    """The number of matches, and the boards of one, that give each entry at least that many boards."""
    # Every table of a small field. In a large one, enough matches for all to meet, if each can still have a few boards.
    fewest, most = boards_each * entries // (4 * _LONG_MATCH), boards_each * entries // (4 * _SHORT_MATCH)
    wanted = max(1, fewest, min(most, max(SMALL, comb(entries, 2) // 6)))
    matches = schedule_size(
        entries, comb(entries, 4) if comb(entries, 4) <= SMALL else min(wanted, MAX_MATCHES - entries)
    )
    return matches, _SEATINGS * ceil(boards_each / (4 * matches // entries) / _SEATINGS)


def later_stage_length(size: int, boards: int) -> tuple[int, int]:
    """The same for a later stage of that size, which is to play about that many boards in all."""
    matches, _ = matches_for(size, ceil(4 * boards / size))
    return matches, max(1, round(boards / matches))


def later_stages(sizes: Sequence[int], boards: int) -> tuple[Stage, ...]:
    """A stage of each size, which plays about that many boards in all."""
    lengths = {size: later_stage_length(size, boards) for size in sizes}
    return tuple(Stage(size, schedule(size, matches), length) for size, (matches, length) in lengths.items())
