"""The commands that help an author to make a better bot."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import Decorator, a_number, against_option, field_options, new_run_options, run_options, say
from arena.system import system

if TYPE_CHECKING:
    from arena.analysis.tuning.result import Tuning


def _minutes_option(meaning: str) -> Decorator:
    return click.option("--minutes", type=click.FloatRange(0.01, 100_000), callback=a_number, metavar="N", help=meaning)


def _deals_option(meaning: str) -> Decorator:
    return click.option("--deals", type=click.IntRange(1, 1_000_000), metavar="N", help=meaning)


@click.command()
@click.argument("path", metavar="DIR|FILE", type=click.Path(path_type=Path))
@click.argument("name", required=False)
@click.option("--coach", metavar="BOT", default="steady", help="The bot to learn from. Default: steady.")
@_deals_option("How many to review. Default: all that there is time for.")
@_minutes_option("About how long to take. Default: 0.75.")
@click.option("--bot", metavar="BOT", help="Have this bot play the boards again, and review that.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="For boards that are played again.")
@run_options
@field_options
def review(form: str, **options: Any) -> None:
    """Find the decisions that lose a bot its chips.

    NAME is an entry in the results folder DIR. For FILE, which has lines from `arena export`, it is the bot.
    """
    from arena import analysis
    from arena.cli.conversions import machine_from
    from arena.cli.terminal import Terminal
    from arena.report.text.review import write_review

    machine = machine_from(options)
    with Terminal(hides_bar=machine.show_output, going_on=()) as terminal:
        found = analysis.review(**options, machine=machine, observer=terminal)
    write_review(found, form, sys.stdout)
    sys.stdout.flush()
    say(f"\nTo see those moves on the table: arena report {system.command_line(Path(found.folder))}")


@click.command()
@click.argument("bot")
@click.option(
    "--parameter",
    "parameters",
    multiple=True,
    required=True,
    metavar="NAME=VALUES",
    help="LOW..HIGH, in whole numbers if both ends are, or A,B,C. Repeatable.",
)
@against_option
@click.option("--trials", type=click.IntRange(1, 10_000), metavar="N", help="Default: 10, and 10 for each parameter.")
@_deals_option("For each trial. Default: as many as there is time for.")
@_minutes_option("About how long to take. Default: 4.")
@new_run_options
def tune(form: str, **options: Any) -> None:
    """Search for the best values of a bot's parameters."""
    from arena import analysis
    from arena.cli.conversions import machine_from, settings_from
    from arena.cli.terminal import Terminal

    machine, settings = machine_from(options), settings_from(options)
    with Terminal(hides_bar=machine.show_output) as terminal:
        tuning = analysis.tune(**options, settings=settings, machine=machine, observer=terminal)
    _show_tuning(tuning, form)


def finish_tuning(folder: Path, form: str, pass_if: Sequence[str], **options: Any) -> None:
    from arena import analysis
    from arena.cli.conversions import machine_from
    from arena.cli.terminal import Terminal

    machine = machine_from(options)
    with Terminal(hides_bar=machine.show_output) as terminal:
        tuning = analysis.resume_tuning(folder, machine=machine, observer=terminal)
    _show_tuning(tuning, form)
    sys.exit(int(bool(pass_if) and (tuning.verdict not in pass_if or tuning.fails_when_tuned)))


def _show_tuning(tuning: "Tuning", form: str) -> None:
    from arena.report.html.folder import write_tuning_report
    from arena.report.text.tuning import write_tuning

    write_tuning(tuning, form, sys.stdout)
    sys.stdout.flush()
    say(f"\nThe plot of the trials: {write_tuning_report(tuning)}")
    if not tuning.parameters:
        # Every trial failed.
        sys.exit(1)
