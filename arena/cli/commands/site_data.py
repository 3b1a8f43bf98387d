"""`arena backup`, `arena restore` and `arena move-database`, which copy a site's data.

The site is imported only once `require_hosting` has passed, since Django may not be installed.
"""

from pathlib import Path

import click

from arena.cli.options import data_option, require_hosting, say
from arena.cli.waiting import reminders


@click.command()
@data_option
@click.argument("file", type=click.Path(path_type=Path))
def backup(data: Path, file: Path) -> None:
    """Copy a whole site, running or not, to a new zip."""
    require_hosting()
    from arena.site.folder import DataFolder
    from arena.site.operations.backup import back_up

    with reminders("Backing up"):
        back_up(DataFolder(data), file)
    say(f"Backed up {data} to {file}. It holds everyone's code and the finals' secrets, so keep it private.")


@click.command()
@data_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(data: Path, file: Path) -> None:
    """Make a site, in a new folder, from a backup."""
    require_hosting()
    from arena.site.folder import DataFolder
    from arena.site.operations import backup

    with reminders("Restoring"):
        backup.restore(file, DataFolder(data))
    say(f"Restored {file} to {data}, on SQLite.")


@click.command()
@data_option
@click.argument("url", envvar="ARENA_DATABASE")
def move_database(data: Path, url: str) -> None:
    """Move a stopped site to an empty PostgreSQL database."""
    require_hosting()
    from arena.site.folder import DataFolder
    from arena.site.operations import backup

    with reminders("Moving the rows"):
        rows = backup.move_database(DataFolder(data), url)
    say(f"Moved {rows:,} rows. The site now uses that database, and the old one is as it was.")
