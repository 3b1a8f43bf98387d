"""bot.toml."""

import shlex
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from arena.bots.runtimes import RUNTIMES
from arena.spelling import plain, unknown
from arena.toml_files import Section, read_toml

FILE_NAME = "bot.toml"
MAX_NAME_CHARACTERS = 48


def clean_name(name: str) -> str:
    """A name that is safe in a terminal and as a file's name."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 1 <= len(name) <= MAX_NAME_CHARACTERS:
        raise ValueError(f"a bot's name has 1 to {MAX_NAME_CHARACTERS} characters")
    if not name.isprintable() or "/" in name or "\\" in name:
        raise ValueError("a bot's name cannot hold slashes or control characters")
    return name


def _runtime(name: str) -> str:
    if plain(name) not in RUNTIMES:
        raise ValueError(unknown("runtime", name, RUNTIMES))
    return plain(name)


def _words(command: Any) -> Any:
    if isinstance(command, str):
        return shlex.split(command)
    if not isinstance(command, list):
        raise ValueError('should be a command, such as ["python", "bot.py"]')
    return command


def _runnable(command: tuple[str, ...]) -> tuple[str, ...]:
    if not command or not command[0].strip():
        raise ValueError("the command is empty")
    if "=" in command[0] or command[0].startswith("-") or any("\0" in word for word in command):
        raise ValueError(f"{command[0]!r} is not the name of a program")
    return tuple(word.strip() for word in command)


Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_runnable)]


class Manifest(Section):
    name: Annotated[str, AfterValidator(clean_name)] | None = None
    """By default, the name of the folder or file."""
    runtime: Annotated[str, AfterValidator(_runtime)] = Field()
    run: Command


def read_manifest(folder: Path, shown_as: str) -> Manifest:
    return read_toml(folder / FILE_NAME, Manifest, f"{shown_as}/{FILE_NAME}")
