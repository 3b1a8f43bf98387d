"""The commands for hosting a competition."""

import dataclasses
from pathlib import Path
from typing import Any

import click

from arena.cli.options import a_number, require_extra, runner_options, sandbox_option, say
from arena.cli.waiting import reminders
from arena.limits import MB
from arena.system import system

_data_option = click.option(
    "--data", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The folder that holds the site."
)


@click.command()
@_data_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--url", envvar="ARENA_URL", help="The public address, when there is a proxy in front.")
@click.option(
    "--database", metavar="URL", envvar="ARENA_DATABASE", show_envvar=True, help="PostgreSQL. Default: SQLite, in DIR."
)
@click.option(
    "--replay-mb",
    type=click.FloatRange(0, 2**40),
    default=2048,
    show_default=True,
    callback=a_number,
    metavar="N",
    help="Room for the ladders' replays and logs. The oldest are pruned.",
)
@runner_options
@sandbox_option
def serve(
    data: Path,
    port: int,
    host: str,
    url: str | None,
    database: str | None,
    replay_mb: float,
    sandbox: str,
    **where: Any,
) -> None:
    """Host competitions: the site, and the matches behind it."""
    _require_hosting()
    from arena.cli.conversions import machine_from
    from arena.cli.terminal import Terminal
    from arena.execution.field import Field
    from arena.execution.settings import Settings
    from arena.sandbox.base import Program
    from arena.sandbox.bubblewrap import Bubblewrap
    from arena.sandbox.choice import choose_strict_sandbox
    from arena.sandbox.host import cores
    from arena.site.folder import DataFolder
    from arena.site.operations import server
    from arena.tournament.preparing import try_remotely

    if Bubblewrap().exposes(data, Program((), data)):
        raise click.UsageError(f"bots can read {data}, so the site cannot go there; name another folder with --data")
    folder = DataFolder(data)
    folder.use_own_cache()
    machine = machine_from(where)
    if not machine.cluster:
        # A core is left for the pages and the database.
        machine = dataclasses.replace(machine, jobs=machine.jobs or max(1, cores() - 1))
    with machine.runner(Terminal()) as runner:
        if machine.cluster:
            try_remotely(Field({}, Settings(), sandbox, is_untrusted=True, is_on_site=True), runner)
        else:
            sandbox = choose_strict_sandbox(sandbox).name
        server.serve(folder, host, port, url, database, runner, sandbox, int(replay_mb * MB), say)


@click.command()
@_data_option
@click.argument("file", type=click.Path(path_type=Path))
def backup(data: Path, file: Path) -> None:
    """Copy a whole site, running or not, to a new zip."""
    _require_hosting()
    from arena.site.folder import DataFolder
    from arena.site.operations.backup import back_up

    with reminders("Backing up"):
        back_up(DataFolder(data), file)
    say(f"Backed up {data} to {file}. It holds everyone's code and the finals' secrets, so keep it private.")


@click.command()
@_data_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(data: Path, file: Path) -> None:
    """Make a site, in a new folder, from a backup."""
    _require_hosting()
    from arena.site.folder import DataFolder
    from arena.site.operations import backup

    with reminders("Restoring"):
        backup.restore(file, DataFolder(data))
    say(f"Restored {file} to {data}, on SQLite.")


@click.command()
@_data_option
@click.argument("url", envvar="ARENA_DATABASE")
def move_database(data: Path, url: str) -> None:
    """Move a stopped site to an empty PostgreSQL database."""
    _require_hosting()
    from arena.site.folder import DataFolder
    from arena.site.operations import backup

    with reminders("Moving the rows"):
        rows = backup.move_database(DataFolder(data), url)
    say(f"Moved {rows:,} rows. The site now uses that database, and the old one is as it was.")


def _require_hosting() -> None:
    if not system.IS_UNIX:
        raise click.ClickException("hosting needs Linux, with bubblewrap or Docker; on Windows, run it in WSL 2")
    require_extra("site", "django")
