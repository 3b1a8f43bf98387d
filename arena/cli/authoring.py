"""The commands for writing a bot."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from arena.bots.bundled import LANGUAGES
from arena.cli.options import Name, field_options, say, settings_options


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--language", type=Name("language", LANGUAGES), default="python", show_default=True)
def new(folder: Path, language: str) -> None:
    """Make a working bot to start from."""
    from arena.bots.bundled import BUNDLED
    from arena.bots.kits import make_kit

    make_kit(folder, language)
    bot = f"./{folder}" if str(folder) in BUNDLED or str(folder).startswith("-") else str(folder)
    say(f"Made a bot in {folder}. Try it out, and play it against steady:\n")
    say(f"    arena check {shlex.quote(bot)}\n    arena match {shlex.quote(bot)}")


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
    checkup = check_up(name, program, conditions, conditions.output(name), first_only(lambda notice: say(notice.text)))
    click.echo(checkup_text(name, checkup, conditions, is_attached=bool(program.address)))
    sys.exit(not checkup.has_passed)


@click.command()
def doctor() -> None:
    """Say what works on this machine, and how to mend the rest."""
    from arena.cli.doctor import examine

    sys.exit(not examine())
