"""`arena league add`, `run` and `retire`, which keep a league in a folder."""

from pathlib import Path

import click

from arena.cli.options import a_number, folder_argument, format_option, say, seed_option
from arena.cli.run_options import field_options, optional_settings_options, runner_options
from arena.cli.terminal import Terminal, show_results
from arena.execution.settings import Settings
from arena.system import system
from arena.tournament import League, Machine


@click.group()
def league() -> None:
    """Keep a folder of bots and versions that goes on being played."""


@league.command()
@folder_argument
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option("--as", "name", metavar="NAME", help="Its name in the league. Default: its own.")
@seed_option
@field_options
@optional_settings_options
def add(
    folder: Path, bots: tuple[str, ...], name: str | None, seed: str | None, settings: Settings | None, machine: Machine
) -> None:
    """Add bots, or new versions of them, even while the league runs.

    The first add makes the league, and fixes its rules and limits.
    """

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
@runner_options
@format_option
@field_options
def run(
    folder: Path,
    deals: int | None,
    minutes: float | None,
    margin: float | None,
    cap: int | None,
    form: str,
    machine: Machine,
) -> None:
    """Play newcomers first, and then where the order is least sure.

    Without --deals or --minutes it stops when every bot is settled. It can be stopped at any time.
    """
    if deals is not None and minutes is not None:
        raise click.UsageError("give --deals or --minutes, and not both")

    with Terminal(machine.show_output, going_on=("league", "run")) as terminal:
        League(folder).run(deals, minutes, margin=margin, cap=cap, machine=machine, observer=terminal)
    show_results(League(folder), form)


@league.command()
@folder_argument
@click.argument("name")
def retire(folder: Path, name: str) -> None:
    """Seat a bot no more. Its deals still count."""

    League(folder).retire(name)
    say(f'Retired "{name}". To bring it back, add its files again.')
