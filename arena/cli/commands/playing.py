"""`arena match`, `arena round-robin` and `arena compare`, which each play a new run into a results folder."""

from collections.abc import Sequence
from pathlib import Path

import click

from arena import tournament
from arena.cli.options import Decorator, a_number, against_option, boards_option, pass_option, together
from arena.cli.run_options import new_run_options
from arena.cli.terminal import Terminal, show_results
from arena.execution.settings import Settings
from arena.tournament import Machine


def _deals_option(meaning: str) -> Decorator:
    return click.option("--deals", type=int, metavar="N", help=meaning)


_tournament_options = together(
    click.argument("bots", metavar="BOT...", nargs=-1, required=True),
    _deals_option("For each match; a multiple of 4. Default: 400."),
    new_run_options,
)


@click.command()
@boards_option
@_tournament_options
def match(
    bots: Sequence[str],
    deals: int | None,
    boards: Path | None,
    seed: str | None,
    out: Path | None,
    form: str,
    settings: Settings,
    machine: Machine,
) -> None:
    """Play one match, with steady in any empty seats."""
    if len(bots) > 4:
        raise click.UsageError(f"a match has four seats; for {len(bots)} bots, use `arena round-robin`")
    with Terminal(hides_bar=machine.show_output) as terminal:
        run = tournament.round_robin(
            bots, deals, boards=boards, seed=seed, out=out, settings=settings, machine=machine, observer=terminal
        )
    show_results(run, form)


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
def round_robin(
    bots: Sequence[str],
    deals: int | None,
    matches: int | None,
    stages: int,
    seed: str | None,
    out: Path | None,
    form: str,
    settings: Settings,
    machine: Machine,
) -> None:
    """Play a field of bots, four at a table."""
    with Terminal(hides_bar=machine.show_output) as terminal:
        run = tournament.round_robin(
            bots,
            deals,
            matches=matches,
            stages=stages,
            seed=seed,
            out=out,
            settings=settings,
            machine=machine,
            observer=terminal,
        )
    show_results(run, form)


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
@pass_option
@_deals_option("The most that each bot plays. Default: 100,000.")
@boards_option
@new_run_options
def compare(
    new: str,
    old: str,
    against: Sequence[str],
    margin: float,
    within: float | None,
    pass_if: Sequence[str],
    deals: int | None,
    boards: Path | None,
    seed: str | None,
    out: Path | None,
    form: str,
    settings: Settings,
    machine: Machine,
) -> None:
    """Find out whether NEW is better than OLD.

    Both play the same seats of the same boards against the same opponents, until there is a verdict.
    """
    with Terminal(hides_bar=machine.show_output) as terminal:
        run = tournament.compare(
            new,
            old,
            deals,
            against=against,
            margin=margin,
            within=within,
            boards=boards,
            seed=seed,
            out=out,
            settings=settings,
            machine=machine,
            observer=terminal,
        )
    show_results(run, form, pass_if)
