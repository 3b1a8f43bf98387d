"""The commands that play."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from arena.cli.improving import finish_tuning
from arena.cli.options import (
    Name,
    a_number,
    against_option,
    boards_option,
    deals_option,
    field_options,
    folder_argument,
    new_run_options,
    run_options,
    together,
)

_tournament_options = together(
    click.argument("bots", metavar="BOT...", nargs=-1, required=True),
    deals_option("For each match; a multiple of 4. Default: 400."),
    new_run_options,
)
_pass_option = click.option(
    "--pass-if",
    type=Name("verdict", ("better", "worse", "equal", "undecided")),
    multiple=True,
    help="Exit with 1 unless a comparison's verdict is this. Repeatable.",
)


@click.command()
@boards_option
@_tournament_options
def match(bots: tuple[str, ...], **options: Any) -> None:
    """Play one match, with steady in any empty seats."""
    if len(bots) > 4:
        raise click.UsageError(f"a match has four seats; for {len(bots)} bots, use `arena round-robin`")
    _run("round_robin", bots=bots, **options)


@click.command()
@click.option(
    "--matches",
    type=click.IntRange(1),
    metavar="N",
    help="Rounded up so that all play equally often. Default: every table of four, for up to 10 bots.",
)
@click.option(
    "--stages",
    type=int,
    default=1,
    metavar="N",
    help="After the first, each stage plays as many deals again among fewer bots, down to the best 12. Default: 1.",
)
@_tournament_options
def round_robin(bots: tuple[str, ...], **options: Any) -> None:
    """Play a field of bots, four at a table."""
    _run("round_robin", bots=bots, **options)


@click.command()
@click.argument("new")
@click.argument("old")
@against_option
@click.option(
    "--margin",
    type=click.FloatRange(0.01, 300),
    default=2,
    callback=a_number,
    metavar="N",
    help="A difference too small to matter, in chips per 100 deals. Default: 2.",
)
@click.option(
    "--within",
    type=click.FloatRange(0.01, 300),
    callback=a_number,
    metavar="N",
    help="Go on until the difference is known to plus or minus this, whatever the verdict.",
)
@_pass_option
@deals_option("The most that each bot plays. Default: 100,000.")
@boards_option
@new_run_options
def compare(**options: Any) -> None:
    """Find out whether NEW is better than OLD.

    Both play the same seats of the same boards against the same opponents, until there is a verdict.
    """
    _run("compare", **options)


@click.command()
@folder_argument
@_pass_option
@run_options
@field_options
def resume(folder: Path, **options: Any) -> None:
    """Finish a run or a tuning that was stopped."""
    from arena.results.store import is_tuning

    if is_tuning(folder):
        finish_tuning(folder, **options)
    else:
        _run("resume", folder=folder, **options)


def _run(function: str, form: str, pass_if: Sequence[str] = (), **options: Any) -> None:
    """Call that function of the Python API, which is named so that `--help` need not import it."""
    from arena import tournament
    from arena.cli.conversions import machine_from, settings_from
    from arena.cli.terminal import Terminal, show_results

    machine = machine_from(options)
    if "config" in options:
        options["settings"] = settings_from(options)
    with Terminal(hides_bar=machine.show_output) as terminal:
        run = getattr(tournament, function)(**options, machine=machine, observer=terminal)
    show_results(run, form, pass_if)
