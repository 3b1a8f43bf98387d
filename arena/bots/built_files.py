"""This module unpacks the tar that a build prints. It imports little, since each capped process loads it afresh."""

import errno
import os
import posixpath
import tarfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from arena.bots.sources import SourceFile, copy_files, safe_parts
from arena.bots.zips import ArchiveFile

MAX_BUILT_FILES, MAX_BUILT_LINKS = 100_000, 2000


def unpack_build(path: Path, folder: Path, limit_mb: int) -> None:
    """Copy a build's files and links to a folder. Raises `ValueError` if they cannot be used.

    The build may have written the tar itself, so none of it is trusted. Call this through `run_capped`.
    """
    links: dict[PurePosixPath, str] = {}
    try:
        with ArchiveFile(path) as file, tarfile.open(fileobj=file, mode="r:") as archive:
            copy_files(_members(archive, links), folder, limit_mb, MAX_BUILT_FILES)
    except (tarfile.TarError, RecursionError) as error:
        raise ValueError(str(error)) from None
    _make_links(links, folder)


def _members(archive: tarfile.TarFile, links: dict[PurePosixPath, str]) -> Iterator[SourceFile]:
    """Yield the files, and put the links aside in `links`."""
    plain: dict[str, tarfile.TarInfo] = {}
    for member in archive:
        path = PurePosixPath(*safe_parts(member.name))
        if member.isdir():
            continue
        if member.issym():
            links[path] = member.linkname
            if len(links) > MAX_BUILT_LINKS:
                raise ValueError(f"there are more than {MAX_BUILT_LINKS:,} links")
            continue
        content = plain.get(member.linkname) if member.islnk() else member
        if not content or not content.isfile():
            raise ValueError(f"{member.name} is a link or a special file")
        plain[member.name] = content
        yield SourceFile(path, content.size, cast(Callable[[], IO[bytes]], partial(archive.extractfile, content)))


def _make_links(links: Mapping[PurePosixPath, str], folder: Path) -> None:
    """Make a build's symbolic links, and refuse any that leads out of the folder or nowhere.

    Links are made after all the files, and no link may lie beneath another, so that nothing is ever written through a
    link.
    """
    for path, target in links.items():
        is_beneath_a_link = not links.keys().isdisjoint(path.parents)
        if is_beneath_a_link or posixpath.normpath(path.parent / target).startswith(("../", "/")):
            raise ValueError(f"the link {path} leads out of the folder")
    for path, target in links.items():
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(target)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise ValueError(f"the link {str(path)[:80]} cannot be made: {error.strerror}") from None
    for path in links:
        if not os.path.exists(link := folder / path) or not link.resolve().is_relative_to(folder):  # noqa: PTH110
            raise ValueError(f"the link {path} leads out of the folder, or nowhere")
