"""The commands for a league."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import (
    a_number,
    field_options,
    folder_argument,
    run_options,
    say,
    seed_option,
    settings_options,
)
from arena.system import system


@click.group()
def league() -> None:
    """Keep a folder of bots and versions that goes on being played."""


@league.command()
@folder_argument
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option("--as", "name", metavar="NAME", help="Its name in the league. Default: its own.")
@seed_option
@field_options
@settings_options
def add(folder: Path, bots: tuple[str, ...], name: str | None, seed: str | None, **options: Any) -> None:
    """Add bots, or new versions of them, even while the league runs.

    The first add makes the league, and fixes its rules and limits.
    """
    from arena.cli.conversions import given_settings, machine_from
    from arena.cli.terminal import Terminal
    from arena.tournament import League

    settings, machine = given_settings(options), machine_from(options)
    with Terminal() as terminal:
        League(folder).add(*bots, name=name, settings=settings, seed=seed, machine=machine, observer=terminal)
    say(f"To play: arena league run {system.command_line(folder)}")


@league.command()
@folder_argument
@click.option("--deals", type=int, metavar="N", help="This many more in all; a multiple of 4.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), callback=a_number, metavar="N")
@click.option(
    "--margin",
    type=click.FloatRange(0.01, 300),
    callback=a_number,
    metavar="N",
    help="An interval of plus or minus this many chips per 100 deals settles a bot. At first 2.",
)
@click.option("--cap", type=click.IntRange(4, 10**9), metavar="N", help="So do this many deals. At first 40,000.")
@run_options
@field_options
def run(folder: Path, form: str, **options: Any) -> None:
    """Play newcomers first, and then where the order is least sure.

    Without --deals or --minutes it stops when every bot is settled. It can be stopped at any time.
    """
    if options["deals"] is not None and options["minutes"] is not None:
        raise click.UsageError("give --deals or --minutes, and not both")
    from arena.cli.conversions import machine_from
    from arena.cli.terminal import Terminal, show_results
    from arena.tournament import League

    machine = machine_from(options)
    with Terminal(machine.show_output, going_on=("league", "run")) as terminal:
        League(folder).run(**options, machine=machine, observer=terminal)
    show_results(League(folder), form)


@league.command()
@folder_argument
@click.argument("name")
def retire(folder: Path, name: str) -> None:
    """Seat a bot no more. Its deals still count."""
    from arena.tournament import League

    League(folder).retire(name)
    say(f'Retired "{name}". To bring it back, add its files again.')
