"""This module takes a bot's files out of a zip or a tar, which may wrap them in folders or in a second archive."""

import gzip
import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

from arena.bots.sources import (
    FOLDER_MARKERS,
    MANIFEST_NAME,
    MAX_FILES,
    RESULTS_FILE,
    PathParts,
    SourceFile,
    copy_files,
    is_clutter,
    is_manifest_name,
    safe_parts,
)
from arena.bots.zips import ZIP_ERRORS, ArchiveFile, has_known_name, opened_zip, require_readable
from arena.limits import MB

SUFFIXES = (".zip", ".tar.gz", ".tgz", ".tar")
ARCHIVE_ERRORS = (*ZIP_ERRORS, tarfile.TarError, gzip.BadGzipFile, RecursionError)
"""Reading a damaged archive raises one of these errors."""
_ROOM_FOR_CLUTTER = 2
"""A compressed tar may unpack to this many times a bot's limit, since clutter is only left out afterwards."""


class _Member(NamedTuple):
    """A member is one file in an archive."""

    parts: PathParts
    size: int
    open: Callable[[], IO[bytes]]
    """This opens the file, or raises `ValueError` if a bot may not have such a file, as with a link."""


def suffix_of(name: str) -> str | None:
    """Return the archive suffix that a file's name ends with, or None if the name is not an archive's."""
    return next((suffix for suffix in SUFFIXES if name.lower().endswith(suffix)), None)


def unpack_bot(path: Path, folder: Path, scratch: Path, limit_mb: int) -> None:
    """Copy the bot in an archive to a folder. Raises `ValueError` or one of `ARCHIVE_ERRORS`.

    The archive may be a stranger's, so call this through `run_capped`.
    """
    with ExitStack() as opened:
        members = _members(path, scratch / "outer-unpacked.tar", limit_mb, opened)
        kept = [member for member in members if not is_clutter(member.parts)]
        if len(kept) == 1 and (suffix := suffix_of(kept[0].parts[-1])):
            # The archive holds only another archive, which is how some course systems and CI services hand a file back.
            inner = scratch / f"inner{suffix}"
            with kept[0].open() as file:
                _copy(file, inner, limit_mb)
            members = _members(inner, scratch / "inner-unpacked.tar", limit_mb, opened)
        copy_files(_bot_among(members), folder, limit_mb, MAX_FILES)


def _members(path: Path, plain_tar: Path, limit_mb: int, opened: ExitStack) -> list[_Member]:
    """List an archive's files, which can be read until `opened` is closed.

    A compressed tar is first unpacked to `plain_tar`.
    """
    if suffix_of(path.name) in (".tar.gz", ".tgz"):
        with gzip.open(path) as unpacked:
            _copy(cast(IO[bytes], unpacked), plain_tar, _ROOM_FOR_CLUTTER * limit_mb)
        path = plain_tar
    listed = _zip_members(path, opened) if suffix_of(path.name) == ".zip" else _tar_members(path, opened)
    return [member for member in listed if member.parts]


def _zip_members(path: Path, opened: ExitStack) -> Iterator[_Member]:
    archive = opened.enter_context(opened_zip(path))

    def open_member(index: int) -> IO[bytes]:
        require_readable(info := archive.filelist[index])
        if not has_known_name(archive, info):
            raise ValueError(
                f"the zip does not say how to spell {info.filename.encode('ascii', 'replace').decode()}, as those of "
                "Windows Explorer do not. Rename that file with the letters A to Z, or send the folder itself"
            )
        return archive.open(info)

    for index, info in enumerate(archive.filelist):
        name = info.filename.replace("\\", "/")
        parts = safe_parts(name)
        if not name.endswith("/"):
            yield _Member(parts, info.file_size, partial(open_member, index))


def _tar_members(path: Path, opened: ExitStack) -> Iterator[_Member]:
    archive = tarfile.open(fileobj=opened.enter_context(ArchiveFile(path)), mode="r:")  # noqa: SIM115

    def open_member(info: tarfile.TarInfo) -> IO[bytes]:
        if not info.isfile() or info.issparse():
            raise ValueError(f"{info.name} is a link or a special file")
        return cast(IO[bytes], archive.extractfile(info))

    for info in archive:
        if info.size < 0:
            raise tarfile.ReadError("a size is below zero")
        if not info.isdir():
            yield _Member(safe_parts(info.name), info.size, partial(open_member, info))


def _copy(source: IO[bytes], target: Path, limit_mb: int) -> None:
    with target.open("wb") as file:
        while data := source.read(MB):
            file.write(data)
            if file.tell() > limit_mb * MB:
                raise ValueError(f"it unpacks to more than {limit_mb} MB")


def _bot_among(members: list[_Member]) -> Iterator[SourceFile]:
    """Yield the members that belong to the bot, by their paths within its folder, and leave out the clutter."""
    left_out = {each.parts[:-1] for each in members if each.parts[-1] in FOLDER_MARKERS}
    top = _top_folder([each.parts for each in members])
    depths = sorted({len(folder) for folder in left_out if len(folder) > len(top)})
    for parts, size, open_member in members:
        if parts[: len(top)] != top or not (within := parts[len(top) :]):
            continue
        if within == (RESULTS_FILE,):
            raise ValueError("it holds results as well as a bot, and a bot may not see results")
        if not is_clutter(within) and not any(parts[:depth] in left_out for depth in depths if depth < len(parts)):
            yield SourceFile(PurePosixPath("/".join(within)), size, open_member)


def _top_folder(paths: list[PathParts]) -> PathParts:
    """Return the path of the folder that holds the bot, which may be wrapped in other folders.

    That is the shallowest folder with a bot.toml, or failing that with a misnamed bot.toml, or else with a Python file.
    Raises `ValueError` if two such folders are equally shallow.
    """
    paths = sorted((parts for parts in paths if "__MACOSX" not in parts), key=len)
    signs: list[Callable[[str], bool]] = [MANIFEST_NAME.__eq__, is_manifest_name, lambda name: name.endswith(".py")]
    for is_sign in signs:
        if found := [parts for parts in paths if is_sign(parts[-1])]:
            if others := [parts for parts in found if len(parts) == len(found[0]) and parts[:-1] != found[0][:-1]]:
                raise ValueError(f"it holds more than one bot: {'/'.join(found[0])} and {'/'.join(others[0])}")
            return found[0][:-1]
    return ()
