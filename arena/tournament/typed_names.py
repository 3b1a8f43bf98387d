"""Naming bots as they were typed, for results that set one version of a bot beside another.

A copy of a folder keeps the name in its bot.toml, so that name cannot tell `mine` from its copy `old`.
"""

import dataclasses
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from arena.bots.archives import suffix_of
from arena.bots.manifest import MAX_NAME_CHARACTERS, clean_name
from arena.bots.parameters import named_parameters, read_parameters
from arena.bots.snapshot import Snapshot
from arena.bots.sources import MANIFEST_NAME


def named_as_typed(bots: Mapping[str, Snapshot]) -> dict[str, Snapshot]:
    """Name each bot after its file or folder. The keys are what was typed.

    Where two files or folders have one name, more of what was typed is kept: `v2/bot` and `v1/bot` become `v2_bot`
    and `v1_bot`.
    """
    typed_parts = {bot.source: _parts_in(typed) for typed, bot in bots.items()}
    renamed = {}
    for typed, bot in bots.items():
        name = _short_name(bot.source)
        alike = {source: parts for source, parts in typed_parts.items() if _short_name(source).lower() == name.lower()}
        renamed[typed] = _renamed(bot, _distinct_names(alike)[bot.source] if len(alike) > 1 else name)
    return renamed


def _parts_in(typed: str) -> int:
    """Count the folders and the file in a path as it was typed."""
    path = named_parameters(typed)[0].removesuffix(MANIFEST_NAME)
    return len(re.split(r"[/\\]+", path.rstrip("/\\")))


def _short_name(source: str) -> str:
    """Return the name of a folder, or of a file without its suffix."""
    name = Path(source).name
    suffix = ".py" if name.lower().endswith(".py") else suffix_of(name) or ""
    return name[: len(name) - len(suffix)]


def _distinct_names(typed_parts: Mapping[str, int]) -> dict[str, str]:
    """Give each source the shortest end of its path that tells them all apart, but no more parts than were typed."""
    for kept in count(1):
        names = {source: "_".join(Path(source).parts[-min(kept, most) :]) for source, most in typed_parts.items()}
        if len(set(names.values())) == len(names) or kept >= max(typed_parts.values()):
            break
    return names


def _renamed(bot: Snapshot, name: str) -> Snapshot:
    try:
        bare = dataclasses.replace(bot, name=clean_name(name[:MAX_NAME_CHARACTERS]), parameters="")
    except ValueError:
        # A folder may have a name that no bot can, and then the name in its bot.toml must do.
        return bot
    return bare.with_parameters(read_parameters(bot.parameters))
