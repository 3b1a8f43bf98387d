"""What the table and the report cost, for made-up results with many deals or many entries."""

import tempfile
import time
from pathlib import Path

import click

from arena.bots.bundled import HOUSE_BOT
from arena.execution.jobs import Outcome
from arena.limits import MB, Limits
from arena.referee.chunks import pack
from arena.referee.records import BoardRecord, BotStats
from arena.report.html.folder import write_report
from arena.results.plan import Entry, Plan
from arena.results.store import Results
from arena.results.table import standings_of
from arena.tournament.schedule import schedule
from benchmarks.harness import peak_megabytes, seconds_of


def real_boards(folder: Path) -> list[BoardRecord]:
    seconds_of("match", HOUSE_BOT, "--deals=2400", "--seed=reporting", "--out", folder)
    with Results(folder) as results:
        return list(results.boards())


def made_up(folder: Path, plan: Plan, boards: list[BoardRecord]) -> Results:
    """The same few hundred boards, over and over."""
    results = Results.create(folder, plan)
    length = plan.boards_per_match
    records = [
        boards[index % len(boards)]._replace(match=index // length, number=index % length)
        for index in range(len(plan.matches) * length)
    ]
    results.add(Outcome(list(pack(records)), {entry.name: BotStats() for entry in plan.entries}, {}))
    return results


@click.command()
@click.option("--entries", default=5, show_default=True)
@click.option("--matches", type=int, help="Default: as for a round-robin.")
@click.option("--deals", default=1_000_000, show_default=True, help="In all.")
def main(entries: int, matches: int | None, deals: int) -> None:
    tables = schedule(entries, matches)
    field = tuple(Entry(f"bot-{number}", "", "0") for number in range(entries))
    plan = Plan("reporting", (), {}, Limits(), "none", field, tables, round(deals / 4 / len(tables)))
    with tempfile.TemporaryDirectory() as name, made_up(Path(name, "all"), plan, real_boards(Path(name))) as results:
        began = time.perf_counter()
        standings_of(results)
        fitted = time.perf_counter()
        pages = write_report(results).parent.rglob("*")
        print(f"{entries:,} entries and {plan.deals:,} deals: the table took {fitted - began:.1f} s,", end=" ")
        print(f"and the report {time.perf_counter() - fitted:.0f} s.")
        size = sum(path.stat().st_size for path in pages if path.is_file()) / MB
    print(f"The report has {size:.1f} MB. Peak memory was {peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
