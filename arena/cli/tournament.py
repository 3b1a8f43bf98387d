"""A tournament as the person at the keyboard sees it, from the bots' names to the table."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from arena.bots.bundled import HOUSE_BOT
from arena.cli.field import field_of
from arena.cli.options import say
from arena.errors import InputError
from arena.referee.boards import ROTATIONS, new_seed
from arena.report.faults import fault_reports
from arena.report.tables import write_standings
from arena.tournament.coordinator import play_out
from arena.tournament.plan import all_tables
from arena.tournament.runner import LocalRunner
from arena.tournament.standings import standings_of
from arena.tournament.store import Results, refuse_existing


def play_tournament(
    bots: Sequence[str],
    deals: int,
    seed: str | None,
    out: Path | None,
    jobs: int | None,
    form: str,
    **options: Any,
) -> None:
    if out:
        refuse_existing(out)
    if seed is not None and not seed.strip():
        raise InputError("--seed is empty; leave it out for a random one")
    matches = all_tables(max(4, len(bots)))
    field = field_of([*bots, *[HOUSE_BOT] * (4 - len(bots))], **options)
    field.refuse_exposed(out or Path.cwd())
    if len(bots) < 4:
        say(f"A table seats four, so {HOUSE_BOT} fills {'the empty seat' if len(bots) == 3 else 'the empty seats'}.")

    plan = field.plan(seed or new_seed(), matches, deals // ROTATIONS)
    with Results.create(out or _new_folder(), plan) as results:
        schedule = "1 match" if len(matches) == 1 else f"{len(matches):,} matches"
        say(f"Playing {plan.deals:,} deals in {schedule}. Sandbox: {plan.sandbox}. Results: {results.folder}")
        jobs = 1 if field.has_attached_bot else jobs or _cores()
        with LocalRunner(jobs) as runner, _progress_bar(plan.deals, field.conditions.shows_output) as progress:
            play_out(results, field.programs, field.conditions, runner, progress)
        standings = standings_of(results)
        write_standings(standings, form, sys.stdout)
        sys.stdout.flush()
        for report in fault_reports(results, standings):
            say(f"\n{report}")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _new_folder() -> Path:
    Path("results").mkdir(exist_ok=True)
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    for number in count(1):
        folder = Path("results", stamp if number == 1 else f"{stamp}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder


@contextmanager
def _progress_bar(deals: int, is_hidden: bool) -> Iterator[Callable[[float], None]]:
    columns = (BarColumn(), MofNCompleteColumn(), "deals", TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=5, disable=is_hidden) as bar:
        task = bar.add_task("", total=deals)
        yield lambda played: bar.update(task, completed=played)
