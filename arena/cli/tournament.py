"""A run as the person at the keyboard sees it, from the bots' names to the table."""

import dataclasses
import shlex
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
from arena.cli import runners
from arena.cli.field import field_of, made_ready
from arena.cli.options import say
from arena.errors import ArenaError
from arena.referee.boards import ROTATIONS, new_seed
from arena.referee.notices import first_only
from arena.report.comparison import write_comparison
from arena.report.faults import fault_reports
from arena.report.figures import counted
from arena.report.standings import write_standings
from arena.tournament.comparison import Judge
from arena.tournament.coordinator import play_out
from arena.tournament.field import Field
from arena.tournament.resuming import keep_bots, kept_bots, kept_sandbox, release_bots
from arena.tournament.runner import Runner
from arena.tournament.schedule import schedule
from arena.tournament.standings import standings_of
from arena.tournament.store import Results, refuse_existing


def play_tournament(
    bots: Sequence[str],
    matches: int | None,
    deals: int,
    seed: str | None,
    out: Path | None,
    form: str,
    **options: Any,
) -> None:
    tables = schedule(max(4, len(bots)), matches)
    refuse_existing(out)
    where = runners.taken_from(options)
    field = field_of([*bots, *[HOUSE_BOT] * (4 - len(bots))], **options)
    with _prepared(field, out, where) as (field, runner):
        if len(bots) < 4:
            say(f"A table seats four, so {HOUSE_BOT} fills the empty {'seat' if len(bots) == 3 else 'seats'}.")
        plan = field.plan(seed or new_seed(), tables, deals // ROTATIONS)
        with Results.create(out or _new_folder(), plan) as results:
            each = f", with each bot in {4 * len(tables) // len(bots):,}" if len(bots) > 4 else ""
            size = f"{plan.deals:,} deals in {counted(len(tables), 'match', 'matches')}{each}"
            _play(results, field, runner, f"Playing {size}")
            _conclude(results, form)


def play_comparison(
    new: str,
    old: str,
    against: Sequence[str],
    margin: float,
    pass_if: Sequence[str],
    deals: int,
    seed: str | None,
    out: Path | None,
    form: str,
    **options: Any,
) -> None:
    refuse_existing(out)
    where = runners.taken_from(options)
    field = field_of([new, old, *([*(against or [HOUSE_BOT])] * 3)[:3]], **options)
    with _prepared(field, out, where) as (field, runner):
        plan = field.plan(seed or new_seed(), [tuple(range(5))], deals, margin)
        with Results.create(out or _new_folder(), plan) as results:
            pair = " with ".join(plan.names(0)[:2])
            _play(results, field, runner, f"Comparing {pair}, for up to {deals:,} deals each")
            _conclude(results, form, pass_if)


def resume_run(
    folder: Path,
    pass_if: Sequence[str],
    form: str,
    sandbox: str,
    build_network: bool,
    show_output: bool,
    **where: Any,
) -> None:
    with Results(folder) as results:
        results.lock()
        plan = results.plan
        if left := sum(len(boards) for _, boards in results.unplayed()) * plan.rotations:
            sandbox = kept_sandbox(results) if sandbox == "auto" else sandbox
            field = Field(kept_bots(results), plan.settings, sandbox, build_network, show_output)
            with _prepared(field, folder, where) as (field, runner):
                _play(results, field, runner, f"Playing the last {left:,} of {plan.deals:,} deals")
        else:
            say(f"The run in {folder} is already complete.")
        _conclude(results, form, pass_if)


@contextmanager
def _prepared(field: Field, out: Path | None, where: dict[str, Any]) -> Iterator[tuple[Field, Runner]]:
    """The field with its bots known to start, and a runner for it."""
    with runners.runner_of(**where | {"jobs": 1} if field.has_attached_bot else where) as runner:
        if where["cluster"]:
            runners.try_remotely(field, runner)
        else:
            ready = made_ready(field)
            ready.refuse_exposed(out or Path.cwd())
            field = dataclasses.replace(field, sandbox=ready.conditions.sandbox.name)
        yield field, runner


def _play(results: Results, field: Field, runner: Runner, announcement: str) -> None:
    try:
        sandbox = "each worker's own" if field.sandbox == "auto" else field.sandbox
        say(f"{announcement}. Sandbox: {sandbox}. Results: {results.folder}")
        keep_bots(results, field.sandbox)
        with runner, _progress_bar(results, field.shows_output) as progress:
            runner.notify = first_only(lambda notice: say(notice.text))
            play_out(results, field, runner, progress)
    except (KeyboardInterrupt, ArenaError, OSError):
        command = ["arena", "resume", str(results.folder), *runners.words_for_cluster()]
        say(f"Stopped. To go on from here:\n\n    {shlex.join(command)}\n")
        raise


def _conclude(results: Results, form: str, pass_if: Sequence[str] = ()) -> None:
    has_passed = True
    if results.plan.is_paired:
        judge = Judge(results)
        judge.end_at_verdict()
        write_comparison(comparison := judge.comparison(), form, sys.stdout)
        has_passed = not pass_if or comparison.verdict in pass_if
    standings = standings_of(results)
    if not results.plan.is_paired:
        write_standings(standings, form, sys.stdout)
    sys.stdout.flush()
    release_bots(results)
    for report in fault_reports(results, standings):
        say(f"\n{report}")
    say(f"\nFor charts and replays: arena report {shlex.quote(str(results.folder))}")
    if not has_passed:
        sys.exit(1)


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
def _progress_bar(results: Results, is_hidden: bool) -> Iterator[Callable[[float], None]]:
    # A comparison counts the deals of each bot, as its cap does.
    share = results.plan.rotations if results.plan.is_paired else 1
    columns = (BarColumn(), MofNCompleteColumn(), "deals", TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=5, disable=is_hidden) as bar:
        task = bar.add_task("", total=results.plan.deals // share)
        yield lambda played: bar.update(task, completed=played / share)
        length = len(results.plan.matches) * results.boards_per_match() * results.plan.rotations // share
        bar.update(task, total=length, completed=length)
