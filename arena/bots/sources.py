"""This module decides which of an author's files belong to a bot, and copies those files within limits."""

import errno
import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import FileIO
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from arena.errors import InputError
from arena.limits import MB
from arena.system import system

MANIFEST_NAME = "bot.toml"
MAX_FILES = 10_000
MAX_DEPTH = 32
_LONGEST_PATH = 1000
RESULTS_FILE = "results.sqlite"
"""A file of this name marks a results folder, whose seed must never reach a sandbox."""

_CLUTTER = {
    ".DS_Store", ".env", ".git", ".hg", ".idea", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".svn", ".venv",
    ".vscode", "Thumbs.db", "__MACOSX", "__pycache__",
}  # fmt: skip
_CLUTTER_AT_TOP = {"results", "node_modules"}
FOLDER_MARKERS = {RESULTS_FILE, "pyvenv.cfg", "CACHEDIR.TAG"}
"""A folder that holds one of these files is left out, as results, a virtual environment or a tool's cache."""

PathParts = tuple[str, ...]
"""A path is kept as a tuple of names, since an archive may list a hundred thousand and path objects are too slow."""


class SourceFile(NamedTuple):
    """A source file is one file of a bot that is yet to be copied, from a folder or an archive."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


def is_manifest_name(name: str) -> bool:
    """Return whether a file is meant as bot.toml. Notepad adds .txt to a name, and Explorer hides that ending."""
    return name.lower() in (MANIFEST_NAME, f"{MANIFEST_NAME}.txt")


def is_clutter(parts: PathParts) -> bool:
    """Return whether a path within a bot is of a kind that is always left out, such as `.git` or `.env`."""
    path = "/" + "/".join(parts)
    return parts[0] in _CLUTTER_AT_TOP or not _CLUTTER.isdisjoint(parts) or "/.env." in path or "/._" in path


def folder_files(folder: Path, within: PurePosixPath | None = None) -> Iterator[SourceFile]:
    """Yield the files of a bot's folder, without the clutter. Raises `InputError` for a link or for results.

    `within` is the folder's path inside the bot, when this function calls itself.
    """
    if within and len(within.parts) >= MAX_DEPTH:
        raise InputError(f"{folder} is more than {MAX_DEPTH} folders deep")
    entries = list(os.scandir(folder))
    names = {entry.name for entry in entries}
    if within and names & FOLDER_MARKERS:
        return
    if RESULTS_FILE in names:
        raise InputError(f"{folder} holds results as well as a bot, and a bot may not see results; move them out")
    for entry in entries:
        path = PurePosixPath(within or "", unicodedata.normalize("NFC", entry.name))
        if is_clutter(path.parts):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from folder_files(Path(entry), path)
        elif entry.is_file(follow_symlinks=False):
            yield SourceFile(path, entry.stat().st_size, partial(FileIO, entry.path))
        else:
            raise InputError(f"{entry.path} is a link or a special file; put a copy of the real file there")


def safe_parts(name: str) -> PathParts:
    """Return the path of an archive's member. Raises `ValueError` if it is too long or could lead out of the folder."""
    # The length is checked first, since the time to compose accents grows with the square of their number.
    if len(os.fsencode(name)) > _LONGEST_PATH:
        raise ValueError(f"the path {name[:80]}... is longer than {_LONGEST_PATH:,} bytes")
    parts = tuple([part for part in unicodedata.normalize("NFC", name).split("/") if part and part != "."])
    if name.startswith("/") or name[1:3] == ":/":
        raise ValueError(f"{name} is an absolute path")
    if ".." in parts:
        raise ValueError(f"{name} leads out of the folder")
    if len(parts) > MAX_DEPTH:
        raise ValueError(f"{name[:80]} is more than {MAX_DEPTH} folders deep")
    return parts


def copy_files(files: Iterable[SourceFile], folder: Path, limit_mb: int, most_files: int) -> None:
    """Copy files into a folder. Raises `ValueError` if they go over a limit, or if a name cannot be used."""
    # Refuse by the stated sizes before copying anything, and then by the bytes really written.
    listed, stated = [], 0
    folders: set[PathParts] = {()}
    for file in files:
        listed.append(file)
        if not all(map(system.is_file_name, file.path.parts)):
            raise ValueError(f"{file.path} cannot be a file's name on this system")
        stated += file.size
        if len(listed) > most_files:
            raise ValueError(f"it passes the limit of {most_files:,} files at {file.path}")
        if stated > limit_mb * MB:
            raise ValueError(f"it passes the limit of {limit_mb} MB at {file.path}")
        parent = file.path.parts[:-1]
        while parent not in folders:
            folders.add(parent)
            parent = parent[:-1]
        if len(folders) > most_files:
            raise ValueError(f"it passes the limit of {most_files:,} folders")
    written = 0
    for file in listed:
        try:
            (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
            target = (folder / file.path).open("xb")
        except (FileExistsError, NotADirectoryError):
            raise ValueError(f"{file.path} clashes with another of its files") from None
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise ValueError(f"the name {str(file.path)[:80]}... is too long") from None
        with target, file.open() as source:
            while data := source.read(MB):
                written += target.write(data)
                if written > limit_mb * MB:
                    raise ValueError(f"it passes the limit of {limit_mb} MB at {file.path}")
