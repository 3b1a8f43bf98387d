"""A round-robin whose plan is fixed, and whose seed is drawn, in public."""

import dataclasses
import shutil
from collections.abc import Callable, Mapping, Sequence
from math import ceil, comb, sqrt
from pathlib import Path
from typing import NamedTuple

from arena.bots.snapshot import Snapshot
from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.referee.boards import ROTATIONS
from arena.results.plan import Plan
from arena.results.store import PLAN_FILE, Results
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.schedule import GROUP, MAX_MATCHES, SMALL, schedule_size

_SHORT_MATCH, _LONG_MATCH = 12, 240
"""In boards."""
_REFEREE_SECONDS_PER_DEAL = 0.001


class Pace(NamedTuple):
    """The real time that a bot takes, whether it computes or sleeps."""

    seconds_per_deal: float
    start_seconds: float


class Forecast(NamedTuple):
    """The size of a final, and what to expect of it."""

    matches: int
    boards_per_match: int
    deals_each: int
    hours: float
    half_width: float
    """Of a 95% interval, in chips per 100 deals."""


def forecast(paces: Sequence[Pace], deals_each: int, deviation: float, jobs: int) -> Forecast:
    """`deviation` is that of an entry's chips on one board, about its mean at that table."""
    count, boards_each = len(paces), ceil(deals_each / ROTATIONS)
    # Every table of a small field. In a large one, enough matches for all to meet, if each can still have a few boards.
    fewest, most = boards_each * count // (4 * _LONG_MATCH), boards_each * count // (4 * _SHORT_MATCH)
    wanted = max(1, fewest, min(most, max(SMALL, comb(count, 2) // 6)))
    matches = schedule_size(count, comb(count, 4) if comb(count, 4) <= SMALL else min(wanted, MAX_MATCHES - count))
    matches_each = 4 * matches // count
    boards = 6 * ceil(boards_each / matches_each / 6)
    deals_each = ROTATIONS * boards * matches_each

    playing = deals_each * (sum(pace.seconds_per_deal for pace in paces) + count / 4 * _REFEREE_SECONDS_PER_DEAL)
    blocks_each = jobs if count <= GROUP else min(matches_each, ceil(count / GROUP))
    starting = ROTATIONS * blocks_each * sum(pace.start_seconds for pace in paces)
    error = deviation / ROTATIONS / sqrt(boards * matches_each) * (count - 1) / count
    return Forecast(matches, boards, deals_each, (playing + starting) / jobs / 3600, 1.96 * 100 * error)


class Final(RoundRobin):
    """Its deals go in an ordinary results folder, so it goes on from wherever it was stopped."""

    def __init__(
        self,
        folder: Path,
        plan: Callable[[], Plan],
        bots: Mapping[str, Snapshot | str],
        sandbox: str,
        capacity: Capacity,
    ) -> None:
        """`plan` is called only if the folder has none yet."""
        if not (folder / PLAN_FILE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            Results.create(folder, dataclasses.replace(plan(), sandbox=sandbox)).close()
        results = Results(folder)
        super().__init__(results, Field(bots, results.plan.settings, sandbox, is_strict=True), capacity)
