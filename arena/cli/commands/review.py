"""`arena review`, which compares a bot's decisions with those of a coach."""

import sys
from pathlib import Path

import click

from arena import analysis
from arena.cli.options import format_option, minutes_option, sample_option, say
from arena.cli.run_options import field_options, runner_options
from arena.cli.terminal import Terminal
from arena.report.text.review import write_review
from arena.system import system
from arena.tournament import Machine


@click.command()
@click.argument("path", metavar="DIR|FILE", type=click.Path(path_type=Path))
@click.argument("name", required=False)
@click.option("--coach", metavar="BOT", default="steady", help="The bot to learn from. Default: steady.")
@sample_option("How many to review. Default: all that there is time for.")
@minutes_option("About how long to take. Default: 0.75.")
@click.option("--bot", metavar="BOT", help="Have this bot play the boards again, and review that.")
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="For boards that are played again.")
@runner_options
@format_option
@field_options
def review(
    path: Path,
    name: str | None,
    coach: str,
    deals: int | None,
    minutes: float | None,
    bot: str | None,
    out: Path | None,
    form: str,
    machine: Machine,
) -> None:
    """Find the decisions that lose a bot its chips.

    NAME is an entry in the results folder DIR. For FILE, which has lines from `arena export`, it is the bot.
    """

    with Terminal(hides_bar=machine.show_output, going_on=()) as terminal:
        found = analysis.review(
            path, name, coach=coach, bot=bot, deals=deals, minutes=minutes, out=out, machine=machine, observer=terminal
        )
    write_review(found, form, sys.stdout)
    sys.stdout.flush()
    say(f"\nTo see those moves on the table: arena report {system.command_line(Path(found.folder))}")
