"""The commands for writing a bot."""

import sys
from pathlib import Path
from typing import Any

import click

from arena.bots.bundled import LANGUAGES
from arena.cli.options import Name, field_options, say, settings_options
from arena.cli.waiting import reminders
from arena.system import system


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--language", type=Name("language", LANGUAGES), default="python", show_default=True)
@click.option("--learned", "example", flag_value="learned", help="In Python: neural networks, and their training.")
@click.option("--search", "example", flag_value="search", help="In Rust or C++: sample the hidden hands, and play out.")
def new(folder: Path, language: str, example: str | None) -> None:
    """Make a working bot to start from."""
    from arena.bots.bundled import BUNDLED
    from arena.bots.kits import make_kit

    make_kit(folder, language, example)
    bot = f"./{folder}" if str(folder) in BUNDLED or str(folder).startswith("-") else str(folder)
    say(f"Made a bot in {folder}. Try it out, and play it against steady:\n")
    say(f"    arena check {system.command_line(bot)}\n    arena match {system.command_line(bot)}")


@click.command()
@click.argument("bot")
@field_options
@settings_options
def check(bot: str, **options: Any) -> None:
    """Build a bot and put every kind of turn to it."""
    from arena.cli.conversions import machine_from, ready_bots, settings_from
    from arena.referee.checkup import check_up
    from arena.referee.notices import first_only
    from arena.report.text.checkup import checkup_text

    programs, conditions = ready_bots([bot], settings_from(options), machine_from(options))
    ((name, program),) = programs.items()
    with reminders(f"Putting turns to {name}"):
        notify = first_only(lambda notice: say(notice.text))
        checkup = check_up(name, program, conditions, conditions.output(name), notify)
    click.echo(checkup_text(name, checkup, conditions, is_attached=bool(program.address)))
    sys.exit(not checkup.has_passed)


@click.command()
def doctor() -> None:
    """Say what works on this machine, and how to mend the rest."""
    from arena.cli.doctor import examine

    sys.exit(not examine())


@click.command()
@click.option("--count", type=click.IntRange(1), default=1000, show_default=True, metavar="N")
@click.option("--seed", default="0", metavar="TEXT")
def cases(count: int, seed: str) -> None:
    """Print cases for testing your own code of the rules.

    Each line is a random deal under random variants and values, with the legal moves at every turn and the payment.
    """
    from arena.rules.cases import case_lines

    sys.stdout.writelines(f"{line}\n" for line in case_lines(count, seed))
