"""Helpers for the folders that runs and tunings are kept in: making, locking, reading and writing them safely."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pydantic import ValidationError

from arena.errors import ArenaError, HostError, InputError
from arena.json_size import has_more_values
from arena.limits import MB
from arena.system import system
from arena.toml_files import first_problem

PRIVATE = 0o700
"""A folder with this mode can be read only by its owner."""
MAX_JSON_BYTES = 64 * MB
_MOST_JSON_VALUES = 1_000_000
"""This is enough for the longest schedule, among far more entries than can be rated."""


def refuse_existing(folder: Path | None) -> None:
    """Raise `InputError` if anything but an empty folder is at this path."""
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists, and results are never overwritten; name a new folder with --out")


def make_private_folder(folder: Path) -> None:
    """Make a folder, or take an empty one, that only its owner can read. It will hold bots' code, logs and the seed."""
    if folder.exists():
        folder.chmod(PRIVATE)
    folder.mkdir(PRIVATE, parents=True, exist_ok=True)


def read_json_text(path: Path) -> str:
    """Return the text of a JSON file that may be a stranger's. Raises `ValueError` if it is too large to parse."""
    with path.open("rb") as file:
        text = file.read(MAX_JSON_BYTES + 1)
    if len(text) > MAX_JSON_BYTES or has_more_values(text, _MOST_JSON_VALUES):
        raise ValueError("a description is too large")
    return text.decode("utf-8-sig")


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, by writing a draft and renaming the draft."""
    draft = path.with_name(f"{path.name}.draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the sole right to play a folder. Raises `ArenaError` at once if another process holds that right."""
    with ExitStack() as held:
        try:
            held.enter_context(system.locked(folder, wait=False))
        except BlockingIOError:
            raise ArenaError(f"another process is playing {folder}; `arena standings` shows how far") from None
        yield


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure to write to the folder, as on a full disk, into a `HostError`."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise HostError(f"cannot write to {folder}: {error}") from None


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turn the errors that damaged data can cause into an `ArenaError` that names the folder."""
    try:
        yield
    except (sqlite3.Error, zlib.error, ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        reason = first_problem(error) if isinstance(error, ValidationError) else str(error).partition("\n")[0]
        raise ArenaError(f"the results in {folder} are damaged: {reason[:300]}") from None
