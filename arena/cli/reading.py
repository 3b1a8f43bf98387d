"""The commands that read results."""

import io
import json
import sys
from pathlib import Path

import click

from arena.cli.options import format_option, say

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.command()
@folder_argument
@format_option
def standings(folder: Path, form: str) -> None:
    """Print the ratings table of a results folder."""
    from arena.report.tables import write_standings
    from arena.tournament.standings import standings_of
    from arena.tournament.store import Results

    with Results(folder) as results:
        write_standings(standings_of(results), form, sys.stdout)


@click.command()
@folder_argument
def export(folder: Path) -> None:
    """Print every deal of a results folder, one JSON object a line."""
    from arena.tournament.export import exported
    from arena.tournament.store import Results

    with Results(folder) as results:
        if results.unplayed():
            say(f"The run in {folder} is not complete. These are the deals so far.")
        sys.stdout.writelines(json.dumps(line) + "\n" for line in exported(results.plan, results.boards()))


@click.command()
@click.argument("path", metavar="DIR|FILE", type=click.Path(exists=True, allow_dash=True, path_type=Path))
def verify(path: Path) -> None:
    """Referee a results folder or an export again, and name the first thing wrong.

    A folder is also checked against its seed, its schedule and its table. A FILE of - is standard input.
    """
    from arena.tournament.store import Results
    from arena.tournament.verify_folder import verify_folder
    from arena.tournament.verify_lines import verify_lines

    if path.is_dir():
        with Results(path) as results:
            click.echo(f"Verified {verify_folder(results):,} deals: the boards, every move and the table.")
        return
    with click.open_file(path, "rb") as file:
        lines = verify_lines(
            io.TextIOWrapper(file, encoding="utf-8-sig"), "the input" if path.name == "-" else str(path)
        )
    click.echo(f"Verified {lines:,} {'line' if lines == 1 else 'lines'}: every move and payment.")
