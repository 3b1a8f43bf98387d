"""`arena report` and `arena publish`, which write web pages."""

import re
from pathlib import Path

import click

from arena.analysis.tuning.result import TuningFolder
from arena.cli.options import folder_argument, say
from arena.cli.waiting import reminders
from arena.report.html import publishing
from arena.report.html.folder import write_report, write_tuning_report
from arena.results.store import Results, is_tuning


def _boards(context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> list[tuple[int, int]]:
    boards = []
    for text in texts:
        if not (found := re.fullmatch("([0-9]{1,9}):([0-9]{1,9})", text)):
            raise click.BadParameter(f"{text!r} is not MATCH:BOARD, such as 0:17")
        boards.append((int(found[1]), int(found[2])))
    return boards


@click.command()
@folder_argument
@click.option(
    "--board",
    "boards",
    multiple=True,
    callback=_boards,
    metavar="MATCH:BOARD",
    help="Include this board's replay, which a large run may leave out. Repeatable.",
)
def report(folder: Path, boards: list[tuple[int, int]]) -> None:
    """Write web pages with charts and replays to DIR/report.

    They show the bots' notes and tracebacks. For pages to share, use `arena publish`.
    """

    if is_tuning(folder):
        click.echo(write_tuning_report(TuningFolder(folder).tuning()))
        return
    with Results(folder) as results, reminders("Writing the report"):
        if results.unplayed():
            say(f"The run in {folder} is not complete. The report has the deals so far.")
        click.echo(write_report(results, boards))


@click.command()
@folder_argument
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def publish(folder: Path, out: Path) -> None:
    """Write pages and results that anyone may have to OUT.

    They hold every move, and no code, logs, notes or tracebacks. Run it again to bring OUT up to date.
    """

    with Results(folder) as results, reminders("Publishing"):
        click.echo(publishing.publish(results, out))
