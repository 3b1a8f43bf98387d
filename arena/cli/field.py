"""From the names and flags on a command line to bots that are ready to play."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.bots import cache
from arena.bots.bundled import BUNDLED
from arena.bots.snapshot import Snapshot, take_snapshot
from arena.bots.workshop import Workshop
from arena.cli.news import showing_news
from arena.cli.options import say
from arena.limits import Limits
from arena.referee.session import Conditions
from arena.rules import Rules
from arena.sandbox.attached import is_loopback_address
from arena.sandbox.choice import choose_sandbox
from arena.tournament.field import Field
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
    rules, limits = read_settings(config, variants, values, flags)
    field = assembled(named(bots, limits), rules, limits, sandbox, build_network, show_output)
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


def assembled(
    bots: Mapping[str, Snapshot | str],
    rules: Rules,
    limits: Limits,
    sandbox: str,
    build_network: bool,
    show_output: bool,
) -> Field:
    snapshots = {name: bot for name, bot in bots.items() if isinstance(bot, Snapshot)}
    if sandbox == "auto" and any(bot.manifest.runtime == "docker" for bot in snapshots.values()):
        sandbox = "docker"
    chosen, why_none = choose_sandbox(sandbox, [name for name, bot in snapshots.items() if not bot.is_bundled])
    with showing_news() as news:
        workshop = Workshop(chosen, limits, build_network, news)
        field = Field.assemble(bots, workshop, Conditions(rules, limits, chosen, show_output))
    cache.prune()
    if why_none:
        say(f"No sandbox works here ({why_none}), so the bundled bots run as plain processes.")
    return field
