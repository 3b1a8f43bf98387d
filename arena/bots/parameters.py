"""This module reads and writes the parameters that may follow a bot's name, as in `mine@solo=4.5,cop=2`."""

import os
import re
from collections.abc import Mapping

from arena.errors import InputError
from arena.text import is_printable

MAX_PARAMETERS = 100
MAX_VALUE_CHARACTERS = 200
_NAME = r"[A-Za-z_][A-Za-z0-9_.-]{0,39}"
_LONGEST_PATH = 4096
_PARAMETERS = re.compile(r"@[^@/=]*+(?:=|\Z)")


def named_parameters(bot: str) -> tuple[str, dict[str, str]]:
    """Split what a person typed into the bot and the parameters that follow it. Raises `InputError`.

    A path may itself have the form `a@b=c`, so the bot is the longest part that exists as a file or a folder. If no
    part exists, the text is divided at the first `@` that could begin parameters.
    """
    starts = [found.start() for found in _PARAMETERS.finditer(bot, 1) if found.start() < _LONGEST_PATH]
    # Every such `@` is tried, since the name of a folder on the way to the bot may have the form `a@b=c` too.
    paths = (end for end in [len(bot), *reversed(starts)] if os.path.exists(bot[:end]))  # noqa: PTH110
    end = next(paths, starts[0] if starts else len(bot))
    try:
        return bot[:end], read_parameters(bot[end + 1 :])
    except ValueError as error:
        raise InputError(f"{bot[:200]}: {error}") from None


def read_parameters(text: str) -> dict[str, str]:
    """Return the parameters in a text such as `solo=4.5,cop=2`. Raises `ValueError`."""
    parameters = {}
    for setting in filter(str.strip, text.split(",")):
        name, has_value, value = (part.strip() for part in setting.partition("="))
        if not has_value:
            raise ValueError(f'"{setting[:80]}" is not NAME=VALUE. Commas separate parameters, as in solo=4.5,cop=2')
        if name in parameters:
            raise ValueError(f'the parameter "{name[:80]}" is set twice')
        parameters[name] = value
    return checked_parameters(parameters)


def write_parameters(parameters: Mapping[str, object]) -> str:
    """Return parameters as a text such as `solo=4.5,cop=2`."""
    return ",".join(f"{name}={value}" for name, value in parameters.items())


def checked_parameters(parameters: Mapping[str, object]) -> dict[str, str]:
    """Return the parameters with each value as text. Raises `ValueError` for a name or value that is not allowed."""
    if len(parameters) > MAX_PARAMETERS:
        raise ValueError(f"a bot may have {MAX_PARAMETERS} parameters")
    texts = {}
    for name, value in parameters.items():
        if not re.fullmatch(_NAME, name):
            raise ValueError(f'"{name[:80]}" cannot name a parameter; use up to 40 letters, digits and _ . -')
        if not isinstance(value, str | int | float):
            raise ValueError(f'the parameter "{name}" should be text, a number, true or false')
        texts[name] = text = str(value).lower() if isinstance(value, bool) else str(value)
        if len(text) > MAX_VALUE_CHARACTERS or not is_printable(text):
            raise ValueError(f'the parameter "{name}" may have {MAX_VALUE_CHARACTERS} characters, all printable')
    return texts
