"""The command that seats a person at the table."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import Name, boards_option, field_options, seed_option, settings_options

_SEATS = ("N", "E", "S", "W", "north", "east", "south", "west")


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option("--browser", is_flag=True, help="Play in a web browser, with the game explained as it goes.")
@click.option("--port", type=click.IntRange(0, 65_535), metavar="N", help="For --browser. Default: any that is free.")
@click.option("--no-open", is_flag=True, help="For --browser: only print the address.")
@click.option("--seat", type=Name("seat", _SEATS), default="S", metavar="N|E|S|W", help="Yours. Default: S.")
@click.option("--coach", default="expert", metavar="BOT", help="Gives hints and reviews. Default: expert.")
@click.option("--deals", type=click.IntRange(1), metavar="N", help="Default: until you quit.")
@seed_option
@boards_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A new file, which gets each finished deal as a line of `arena export`.",
)
@field_options
@settings_options
def play(bots: tuple[str, ...], **options: Any) -> None:
    """Take a seat against three bots, which sit clockwise from your left. steady fills any empty seats."""
    if len(bots) > 3:
        raise click.UsageError("a table has room for you and three bots")
    if not options["browser"] and (options["port"] is not None or options["no_open"]):
        raise click.UsageError("--port and --no-open go with --browser")
    from arena.cli.game import play_game

    play_game(bots, **options)
