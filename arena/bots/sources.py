"""The files of a bot: which are left out, and copying the rest within limits."""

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

FILE_NAME = "bot.toml"
MAX_FILES = 10_000
MAX_DEPTH = 32
_LONGEST_PATH = 1000
RESULTS_FILE = "results.sqlite"
"""Marks a results folder, whose seed must never reach a sandbox."""

_CLUTTER = {
    ".DS_Store", ".env", ".git", ".hg", ".idea", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".svn", ".venv",
    ".vscode", "Thumbs.db", "__MACOSX", "__pycache__",
}  # fmt: skip
_CLUTTER_AT_TOP = {"results", "node_modules"}
FOLDER_MARKERS = {RESULTS_FILE, "pyvenv.cfg", "CACHEDIR.TAG"}
"""A folder that holds one of these is results, a virtual environment or a tool's cache."""

PathParts = tuple[str, ...]
"""The names in a path. An archive may list a hundred thousand, for which path objects are too slow."""


class SourceFile(NamedTuple):
    """One file of a bot, in a folder or a zip."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


def is_manifest_name(name: str) -> bool:
    """Notepad adds .txt, and Explorer hides it."""
    return name.lower() in (FILE_NAME, f"{FILE_NAME}.txt")


def is_clutter(parts: PathParts) -> bool:
    """Whether a path within a bot is left out of it."""
    path = "/" + "/".join(parts)
    return parts[0] in _CLUTTER_AT_TOP or not _CLUTTER.isdisjoint(parts) or "/.env." in path or "/._" in path


def folder_files(folder: Path, within: PurePosixPath | None = None) -> Iterator[SourceFile]:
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
    """The path of an archive's member. Raises `ValueError` if it could lead out of the folder."""
    # Before the accents are composed, which takes time with the square of their number.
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
    """Raises `ValueError`, naming the file at which a limit is passed."""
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
