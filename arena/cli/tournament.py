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

from arena.bots.bundled import BUNDLED, HOUSE_BOT
from arena.bots.snapshot import Snapshot, take_snapshot
from arena.bots.workshop import Workshop
from arena.cli.news import showing_news
from arena.cli.options import say
from arena.errors import InputError
from arena.limits import Limits
from arena.referee.boards import ROTATIONS, new_seed
from arena.referee.session import Conditions
from arena.referee.trial import try_starting
from arena.report.faults import fault_reports
from arena.report.tables import write_standings
from arena.sandbox.choice import choose_sandbox
from arena.tournament.coordinator import play_out
from arena.tournament.plan import Entry, Plan, all_tables, entry_names
from arena.tournament.runner import LocalRunner
from arena.tournament.settings import read_settings
from arena.tournament.standings import standings_of
from arena.tournament.store import Results, refuse_existing


def play_tournament(
    bots: Sequence[str],
    deals: int,
    seed: str | None,
    out: Path | None,
    jobs: int | None,
    form: str,
    sandbox: str,
    build_network: bool,
    config: Path | None,
    variants: Sequence[str],
    values: dict[str, int],
    **limit_flags: Any,
) -> None:
    flags = {name: value for name, value in limit_flags.items() if value is not None}
    rules, limits = read_settings(config, variants, values, flags)
    if out:
        refuse_existing(out)
    if seed is not None and not seed.strip():
        raise InputError("--seed is empty; leave it out for a random one")
    matches = all_tables(max(4, len(bots)))
    snapshots = _field(bots, limits)

    chosen, why_none = choose_sandbox(sandbox, [name for name, each in snapshots.items() if not each.is_bundled])
    conditions = Conditions(rules, limits, chosen)
    with showing_news() as news:
        workshop = Workshop(chosen, limits, build_network, news)
        programs = {name: workshop.program(each) for name, each in snapshots.items()}
    if any(chosen.exposes(out or Path.cwd(), program) for program in programs.values()):
        raise InputError(
            f"bots can read {out or Path.cwd()}, so results cannot go there; name another folder with --out"
        )
    first_of_each = {each.digest: name for name, each in reversed(snapshots.items())}
    try_starting({name: programs[name] for name in snapshots if name in first_of_each.values()}, conditions)

    if why_none:
        say(f"No sandbox works here ({why_none}), so the bundled bots run as plain processes.")
    for bot in BUNDLED:
        if bot in bots and Path(bot, "bot.toml").exists():
            say(f'"{bot}" is the bundled bot. For the folder of that name, write ./{bot}')
    if len(bots) < 4:
        say(f"A table seats four, so {HOUSE_BOT} fills {'the empty seat' if len(bots) == 3 else 'the empty seats'}.")

    plan = Plan(
        seed=seed or new_seed(),
        variants=tuple(map(str, rules.variants)),
        values={str(contract): value for contract, value in rules.host_values.items()},
        limits=limits,
        sandbox=chosen.name,
        entries=tuple(Entry(name, each.source, each.digest) for name, each in snapshots.items()),
        matches=matches,
        boards_per_match=deals // ROTATIONS,
    )
    with Results.create(out or _new_folder(), plan) as results:
        schedule = "1 match" if len(matches) == 1 else f"{len(matches):,} matches"
        say(f"Playing {plan.deals:,} deals in {schedule}. Sandbox: {chosen.name}. Results: {results.folder}")
        with LocalRunner(jobs or _cores()) as runner, _progress_bar(plan.deals) as progress:
            play_out(results, programs, conditions, runner, progress)
        standings = standings_of(results)
        write_standings(standings, form, sys.stdout)
        sys.stdout.flush()
        for report in fault_reports(results, standings):
            say(f"\n{report}")


def _field(bots: Sequence[str], limits: Limits) -> dict[str, Snapshot]:
    """Each entry's snapshot, by its name."""
    fillers = [HOUSE_BOT] * (4 - len(bots))
    taken = {bot: take_snapshot(bot, limits.bot_mb) for bot in dict.fromkeys([*bots, *fillers])}
    snapshots = [taken[bot] for bot in (*bots, *fillers)]
    return dict(zip(entry_names([snapshot.name for snapshot in snapshots]), snapshots, strict=True))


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
def _progress_bar(deals: int) -> Iterator[Callable[[float], None]]:
    columns = (BarColumn(), MofNCompleteColumn(), "deals", TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=5) as bar:
        task = bar.add_task("", total=deals)
        yield lambda played: bar.update(task, completed=played)
