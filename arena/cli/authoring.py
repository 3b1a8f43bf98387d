"""The commands for writing a bot."""

import shlex
from pathlib import Path

import click

from arena.bots.bundled import LANGUAGES
from arena.cli.options import Name, say


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--language", type=Name("language", LANGUAGES), default="python", show_default=True)
def new(folder: Path, language: str) -> None:
    """Make a working bot to start from."""
    from arena.bots.bundled import BUNDLED
    from arena.bots.kits import make_kit

    make_kit(folder, language)
    bot = f"./{folder}" if str(folder) in BUNDLED or str(folder).startswith("-") else str(folder)
    say(f"Made a {language} bot in {folder}. To play it against steady:\n\n    arena match {shlex.quote(bot)}")
