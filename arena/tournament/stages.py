"""Laying out a run in stages: how many entrants go on to each stage, and what they then play."""

from collections.abc import Sequence
from math import ceil, comb

from arena.errors import InputError
from arena.results.plan import FEWEST_IN_A_STAGE, MOST_STAGES, Stage
from arena.tournament.schedule import MAX_MATCHES, SMALL, schedule, schedule_size

LARGE_FIELD = 48
"""In a field of at least this many bots, a second stage finds the best bot much sooner."""

_SHORT_MATCH, _LONG_MATCH = 12, 240
"""These are the lengths, in boards, between which a match is kept where that is possible."""
_SEATINGS = 6
"""There are six ways to seat four players round a table. A match plays each way equally often."""


def stage_sizes(entrants: int, stages: int) -> list[int]:
    """Return the number of entrants in each stage after the first.

    Every stage keeps the same share of the stage before, and the last stage has `FEWEST_IN_A_STAGE` entrants.
    """
    if not 1 <= stages <= MOST_STAGES:
        raise InputError(f"there can be from 1 to {MOST_STAGES} stages")
    if stages > 1 and entrants < (fewest := FEWEST_IN_A_STAGE + stages - 1):
        raise InputError(
            f"{stages} stages need at least {fewest} bots, since each stage is smaller than the "
            f"one before, and none has fewer than {FEWEST_IN_A_STAGE}"
        )
    return [round(entrants * (FEWEST_IN_A_STAGE / entrants) ** (stage / (stages - 1))) for stage in range(1, stages)]


def matches_for(entries: int, boards_each: int) -> tuple[int, int]:
    """Return a number of matches, and the boards in each match, that give every entry at least `boards_each`."""
    # A small field plays every table. A large field plays enough matches for all to meet, unless that is too many.
    fewest, most = boards_each * entries // (4 * _LONG_MATCH), boards_each * entries // (4 * _SHORT_MATCH)
    wanted = max(1, fewest, min(most, max(SMALL, comb(entries, 2) // 6)))
    matches = schedule_size(
        entries, comb(entries, 4) if comb(entries, 4) <= SMALL else min(wanted, MAX_MATCHES - entries)
    )
    return matches, _SEATINGS * ceil(boards_each / (4 * matches // entries) / _SEATINGS)


def later_stage_length(size: int, boards: int) -> tuple[int, int]:
    """Return the number of matches, and the boards in each, for `size` entrants to play about `boards` in all."""
    matches, _ = matches_for(size, ceil(4 * boards / size))
    return matches, max(1, round(boards / matches))


def later_stages(sizes: Sequence[int], boards: int) -> tuple[Stage, ...]:
    """Return a stage of each size, each of which plays about `boards` boards in all."""
    stages = []
    for size in sizes:
        matches, length = later_stage_length(size, boards)
        stages.append(Stage(size, schedule(size, matches), length))
    return tuple(stages)
