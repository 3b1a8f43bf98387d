"""From the names and flags on a command line to bots that are ready to play."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.bots import cache
from arena.bots.bundled import BUNDLED
from arena.bots.snapshot import Snapshot, take_snapshot
from arena.cli.news import showing_news
from arena.cli.options import say
from arena.limits import Limits
from arena.sandbox.attached import is_loopback_address
from arena.tournament.field import Field, Ready
from arena.tournament.plan import entry_names
from arena.tournament.settings import read_settings


def field_of(
    bots: Sequence[str],
    sandbox: str,
    build_network: bool,
    show_output: bool,
    config: Path | None,
    variants: Sequence[str],
    values: Mapping[str, int],
    **limit_flags: Any,
) -> Field:
    flags = {name: value for name, value in limit_flags.items() if value is not None}
    settings = read_settings(config, variants, values, flags)
    field = Field(named(bots, settings.limits), settings, sandbox, build_network, show_output)
    for bot in BUNDLED:
        if bot in bots and Path(bot, "bot.toml").exists():
            say(f'"{bot}" is the bundled bot. For the folder of that name, write ./{bot}')
    return field


def named(bots: Sequence[str], limits: Limits) -> dict[str, Snapshot | str]:
    """Each entry's snapshot, or its address if it is attached, by the entry's name."""
    taken = {bot: bot if is_loopback_address(bot) else take_snapshot(bot, limits.bot_mb) for bot in dict.fromkeys(bots)}
    found = [taken[bot] for bot in bots]
    names = entry_names(["attached" if isinstance(bot, str) else bot.name for bot in found])
    return dict(zip(names, found, strict=True))


def made_ready(field: Field) -> Ready:
    """Build each bot on this machine, and make sure that it starts."""
    with showing_news() as news:
        ready = field.make_ready(news)
        ready.try_starting()
    cache.prune()
    return ready
