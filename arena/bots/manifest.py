"""bot.toml."""

import json
import shlex
import unicodedata
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from arena.bots.bundled import LANGUAGES
from arena.bots.parameters import checked_parameters
from arena.bots.sources import FILE_NAME, is_manifest_name
from arena.limits import MB
from arena.spelling import plain, unknown
from arena.text import is_printable
from arena.toml_files import Section, read_toml

MAX_NAME_CHARACTERS = 48
MAX_COMMAND_WORDS = 1000
"""A sandbox refuses several thousand, which would look like a failure of the host."""
_MOST_ACCENTS = 5
"""Composing them shortens a name, though never this many times."""
NOTEBOOK = "a notebook cannot be run as a bot. Export it as a Python script, which ends with serve(MyBot())"
RUNTIMES = (*LANGUAGES, "system", "docker")


def clean_name(name: str) -> str:
    """A name that is safe in a terminal and as a file's name."""
    name = unicodedata.normalize("NFC", " ".join(name.split())[: MAX_NAME_CHARACTERS * _MOST_ACCENTS])
    if not 1 <= len(name) <= MAX_NAME_CHARACTERS:
        raise ValueError(f"a bot's name has 1 to {MAX_NAME_CHARACTERS} characters")
    if not is_printable(name) or "/" in name or "\\" in name:
        raise ValueError("a bot's name cannot hold slashes or control characters")
    return name


def _one_of(kind: str, known: tuple[str, ...], name: str) -> str:
    if plain(name) not in known:
        raise ValueError(unknown(kind, name, known))
    return plain(name)


def _words(command: Any) -> Any:
    if isinstance(command, str):
        return shlex.split(command)
    if not isinstance(command, list):
        raise ValueError('should be a command, such as ["python", "bot.py"]')
    return command


def _runnable(command: tuple[str, ...]) -> tuple[str, ...]:
    if len(command) > MAX_COMMAND_WORDS:
        raise ValueError(f"a command may have {MAX_COMMAND_WORDS:,} words")
    command = tuple(word.strip() for word in command)
    if not command or not command[0]:
        raise ValueError("the command is empty")
    if "=" in command[0] or command[0].startswith("-") or any("\0" in word for word in command):
        raise ValueError(f"{command[0][:80]!r} is not the name of a program")
    return command


Command = Annotated[tuple[str, ...], BeforeValidator(_words), AfterValidator(_runnable)]


class Manifest(Section):
    """What a bot.toml says."""

    name: Annotated[str, AfterValidator(clean_name)] | None = None
    """By default, the name of the folder or file."""
    runtime: Annotated[str, AfterValidator(partial(_one_of, "runtime", RUNTIMES))] = ""
    run: Command = ()
    build: Command = ()
    protocol: Annotated[str, AfterValidator(partial(_one_of, "protocol", ("grpc", "jsonl")))] = "grpc"
    image: Annotated[str, AfterValidator(str.strip)] = ""
    parameters: Annotated[dict[str, Any], AfterValidator(checked_parameters)] = {}  # noqa: RUF012
    """Defaults, each as text."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.runtime:
            is_python = self.run[:1] in (("python",), ("python3",))
            self.runtime = "docker" if self.image else "python" if is_python else "system"
        if self.image and self.runtime != "docker":
            raise ValueError('an image needs runtime = "docker"')
        if not self.run and self.runtime != "docker":
            raise ValueError('the key "run" is missing')
        return self

    def to_toml(self) -> str:
        def lines(table: dict[str, Any]) -> list[str]:
            return [f'"{key}" = {json.dumps(value, ensure_ascii=False)}' for key, value in table.items()]

        keys = self.model_dump(exclude_defaults=True, exclude={"parameters"})
        return "\n".join([*lines(keys), "", "[parameters]", *lines(self.parameters), ""])


def supply_manifest(folder: Path) -> None:
    """Give a bot that lacks a bot.toml the one that its author plainly meant. Raises `ValueError` if none is plain."""
    files = sorted(path for path in folder.iterdir() if path.is_file())
    if folder / FILE_NAME in files:
        return
    if misnamed := [path for path in files if is_manifest_name(path.name)]:
        misnamed[0].rename(folder / FILE_NAME)
        return
    scripts = [path for path in files if path.suffix == ".py"]
    mains = [path for path in scripts if path.name == "bot.py"] or [path for path in scripts if _serves(path)]
    if len(mains) == 1:
        run = json.dumps(["python", f"./{mains[0].name}"], ensure_ascii=False)
        (folder / FILE_NAME).write_text(f'runtime = "python"\nrun = {run}\n', "utf-8", "replace", "\n")
    elif not scripts and any(folder.rglob("*.ipynb")):
        raise ValueError(NOTEBOOK)
    else:
        raise ValueError(
            f"it has no {FILE_NAME} to say how it is run. Copy the one from its language's kit, "
            "or in Python call the main file bot.py"
        )


def _serves(script: Path) -> bool:
    with script.open("rb") as file:
        return b"serve(" in file.read(MB)


def read_manifest(folder: Path, shown_as: str) -> Manifest:
    return read_toml(folder / FILE_NAME, Manifest, f"{shown_as}/{FILE_NAME}")
