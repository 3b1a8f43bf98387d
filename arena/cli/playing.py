"""The commands that play tournaments."""

from typing import Any

import click

from arena.cli.options import deals_option, field_options, run_options, settings_options, together

_tournament_options = together(
    click.argument("bots", metavar="BOT...", nargs=-1, required=True),
    deals_option(400, "For each match; a multiple of 4."),
    run_options,
    field_options,
    settings_options,
)


@click.command()
@_tournament_options
def match(bots: tuple[str, ...], **options: Any) -> None:
    """Play one match, with steady in any empty seats."""
    if len(bots) > 4:
        raise click.UsageError(f"a match has four seats; for {len(bots)} bots, use `arena round-robin`")
    from arena.cli.tournament import play_tournament

    play_tournament(bots, **options)


@click.command()
@_tournament_options
def round_robin(bots: tuple[str, ...], **options: Any) -> None:
    """Play a match between every four of the bots."""
    from arena.cli.tournament import play_tournament

    play_tournament(bots, **options)
