"""The format of a site's final, whose plan is fixed and whose seed is drawn in public, and forecasts of its length."""

import dataclasses
import shutil
from collections.abc import Callable, Mapping, Sequence
from math import ceil, sqrt
from pathlib import Path
from typing import NamedTuple

from arena.bots.snapshot import Snapshot
from arena.execution.capacity import Capacity, block_seconds
from arena.execution.field import Field
from arena.execution.settings import Settings
from arena.referee.boards import ROTATIONS
from arena.referee.clock import Clock
from arena.results.plan import Plan
from arena.results.store import PLAN_FILE, Results
from arena.tournament.formats.stages import Stages
from arena.tournament.schedule import GROUP
from arena.tournament.stages import later_stage_length, matches_for

_REFEREE_SECONDS_PER_DEAL = 0.001


class Pace(NamedTuple):
    """A Pace is the real time that a bot takes, whether it computes or sleeps."""

    seconds_per_deal: float
    start_seconds: float


class StageForecast(NamedTuple):
    """A StageForecast gives the size of one stage of a final, and its expected length and precision."""

    size: int
    matches: int
    boards_per_match: int
    deals_each: int
    hours: float
    """The stage takes this long if the finalists keep their usual paces."""
    worst_hours: float
    """The stage takes this long if every finalist takes all the time that the limits allow."""
    half_width: float
    """This is half the width of a rating's 95% interval, in chips per 100 deals."""


def forecast(
    paces: Sequence[Pace], deals_each: int, later_sizes: Sequence[int], deviation: float, jobs: int, settings: Settings
) -> list[StageForecast]:
    """Forecast each stage. `paces` are the finalists', with the likeliest to go on first.

    `deals_each` is for the first stage. `deviation` is the standard deviation of an entry's chips on one board.
    """
    matches, boards = matches_for(len(paces), ceil(deals_each / ROTATIONS))
    lengths = {len(paces): (matches, boards)} | {
        size: later_stage_length(size, matches * boards) for size in later_sizes
    }
    return [_stage_forecast(paces[:size], *length, deviation, jobs, settings) for size, length in lengths.items()]


def _stage_forecast(
    paces: Sequence[Pace], matches: int, boards: int, deviation: float, jobs: int, settings: Settings
) -> StageForecast:
    count, clock = len(paces), Clock(settings.limits)
    matches_each = 4 * matches // count
    deals_each = ROTATIONS * boards * matches_each
    fewest_blocks = jobs if count <= GROUP else min(matches_each, ceil(count / GROUP))
    slowest = Pace(
        clock.most_seconds_per_deal(settings.rules), settings.limits.start_seconds + clock.most_seconds_from_banks
    )
    usual, worst = (_hours(each, deals_each, fewest_blocks) / jobs for each in (paces, [slowest] * count))
    error = deviation / ROTATIONS / sqrt(boards * matches_each) * (count - 1) / count
    return StageForecast(count, matches, boards, deals_each, usual, worst, 1.96 * 100 * error)


def _hours(paces: Sequence[Pace], deals_each: int, fewest_blocks: int) -> float:
    """Return the hours of work in a stage, in which each bot is started afresh for at least `fewest_blocks` blocks."""
    playing = deals_each * (sum(pace.seconds_per_deal for pace in paces) + len(paces) / 4 * _REFEREE_SECONDS_PER_DEAL)
    # Slow bots fill a block's time with one table, so there are then many more blocks.
    timed_blocks = playing / block_seconds(max(pace.start_seconds for pace in paces))
    blocks_each = max(fewest_blocks, timed_blocks * 4 / len(paces))
    return (playing + ROTATIONS * blocks_each * sum(pace.start_seconds for pace in paces)) / 3600


class FinalFormat(Stages):
    """FinalFormat plays a final into an ordinary results folder, and so goes on from wherever it was stopped."""

    def __init__(
        self,
        folder: Path,
        plan: Callable[[], Plan],
        bots: Mapping[str, Snapshot | str],
        sandbox: str,
        capacity: Capacity,
    ) -> None:
        """Open the final's folder, or make it. `plan` is called only if the folder has no plan yet."""
        if not (folder / PLAN_FILE).exists():
            shutil.rmtree(folder, ignore_errors=True)
            Results.create(folder, dataclasses.replace(plan(), sandbox=sandbox)).close()
        results = Results(folder)
        field = Field(bots, results.plan.settings, sandbox, is_untrusted=True, is_on_site=True)
        super().__init__(results, field, capacity)
