"""The files of a bot, from a folder as people really keep one."""

import os
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from arena.errors import InputError

RESULTS_FILE = "results.sqlite"
"""Marks a results folder, whose seed must never reach a sandbox."""

_CLUTTER = {
    ".DS_Store", ".env", ".git", ".hg", ".idea", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".svn", ".venv",
    ".vscode", "Thumbs.db", "__MACOSX", "__pycache__",
}  # fmt: skip
_CLUTTER_AT_TOP = {"results"}
FOLDER_MARKERS = {RESULTS_FILE, "pyvenv.cfg", "CACHEDIR.TAG"}
"""A folder that holds one of these is results, a virtual environment or a tool's cache."""


class SourceFile(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


def is_clutter(path: PurePosixPath) -> bool:
    """Whether a path within a bot is left out of it."""
    return path.parts[0] in _CLUTTER_AT_TOP or any(
        part in _CLUTTER or part.startswith((".env.", "._")) for part in path.parts
    )


def folder_files(folder: Path, within: PurePosixPath | None = None) -> Iterator[SourceFile]:
    entries = list(os.scandir(folder))
    names = {entry.name for entry in entries}
    if within and names & FOLDER_MARKERS:
        return
    if RESULTS_FILE in names:
        raise InputError(f"{folder} holds results as well as a bot, and a bot may not see results; move them out")
    for entry in entries:
        path = PurePosixPath(within or "", unicodedata.normalize("NFC", entry.name))
        if is_clutter(path):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from folder_files(Path(entry), path)
        elif entry.is_file(follow_symlinks=False):
            yield SourceFile(path, entry.stat().st_size, partial(FileIO, entry.path))
        else:
            raise InputError(f"{entry.path} is a link or a special file; put a copy of the real file there")
