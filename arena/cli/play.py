"""The command that seats a person at the table."""

from typing import Any

import click

from arena.cli.options import field_options, seed_option, settings_options


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option("--deals", type=click.IntRange(1), metavar="N", help="Default: until you quit.")
@seed_option
@field_options
@settings_options
def play(bots: tuple[str, ...], **options: Any) -> None:
    """Take a seat against three bots. steady fills any empty seats."""
    if len(bots) > 3:
        raise click.UsageError("a table has room for you and three bots")
    from arena.cli.game import play_game

    play_game(bots, **options)
