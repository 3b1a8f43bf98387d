"""`arena export`, which prints every deal of a results folder."""

import sys
from pathlib import Path

import click

from arena.cli.options import folder_argument, say
from arena.cli.waiting import reminders
from arena.results.export import exported_bytes
from arena.results.store import Results
from arena.sandbox.host import cores


@click.command()
@folder_argument
def export(folder: Path) -> None:
    """Print the deals in a results folder as JSON lines."""

    with Results(folder) as results, reminders("" if sys.stdout.isatty() else "Exporting"):
        if results.unplayed():
            say(f"The run in {folder} is not complete. These are the deals so far.")
        sys.stdout.buffer.writelines(exported_bytes(results, cores()))
