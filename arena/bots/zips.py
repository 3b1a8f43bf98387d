"""The files of a bot, from a zip as people really make one."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from arena.bots.manifest import FILE_NAME
from arena.bots.sources import FOLDER_MARKERS, MAX_FILES, RESULTS_FILE, Parts, SourceFile, is_clutter, safe_parts
from arena.errors import InputError
from arena.limits import MB

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
"""What `zipfile` raises for an archive that is damaged."""

# The list of members is read into memory whole. This is room for the most files allowed, and for clutter besides.
_LARGEST_LISTING = 8 * MB
_ENCRYPTED = 1


class SmallReads:
    """A file that refuses to be read in large pieces or far past its end, as an archive's own headers may ask."""

    def __init__(self, path: Path, most: int, refusal: str) -> None:
        self._file, self._most, self._refusal = path.open("rb"), most, refusal
        self._size = path.stat().st_size
        self.tell, self.seekable, self.close = self._file.tell, self._file.seekable, self._file.close

    def read(self, size: int = -1) -> bytes:
        if size > self._most:
            raise ValueError(self._refusal)
        return self._file.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(max(-self._size - 1, min(offset, self._size)), whence)


@contextmanager
def opened_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """A stranger's zip. Raises one of `ZIP_ERRORS`, or `ValueError` if it lists too much."""
    refusal = f"it lists far more than the limit of {MAX_FILES:,} files"
    with closing(SmallReads(path, _LARGEST_LISTING, refusal)) as file:
        try:
            try:
                # macOS writes names as UTF-8 without saying so. Windows writes them in the format's own code page.
                archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
            except UnicodeDecodeError:
                archive = zipfile.ZipFile(file)
        except OSError:
            raise zipfile.BadZipFile("its list of files is not where it should be") from None
        if any(info.header_offset < 0 for info in archive.infolist()):
            raise zipfile.BadZipFile("its start is missing")
        yield archive


def require_readable(info: zipfile.ZipInfo) -> None:
    """Raises `ValueError` for a member that is not a plain file, plainly packed."""
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        raise ValueError(f"{info.filename} is a link or a special file")
    if info.flag_bits & _ENCRYPTED:
        raise ValueError(f"{info.filename} is encrypted")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{info.filename} is neither stored nor deflated; zip it again with the usual method")


@contextmanager
def zip_files(path: Path, shown_as: str) -> Iterator[Iterator[SourceFile]]:
    """Raises `ValueError` for a member that is not allowed."""
    try:
        with opened_zip(path) as archive:
            yield _files(archive)
    except ZIP_ERRORS as error:
        raise InputError(f"{shown_as} is not a zip, or is damaged: {error}") from None


def _files(archive: zipfile.ZipFile) -> Iterator[SourceFile]:
    members = []
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if (parts := safe_parts(name)) and not name.endswith("/"):
            members.append((parts, info))
    top = _top_folder([parts for parts, _ in members])
    inside = [(parts[len(top) :], info) for parts, info in members if parts[: len(top)] == top and parts != top]
    left_out = {parts[:-1] for parts, _ in inside if parts[-1] in FOLDER_MARKERS} - {()}
    depths = sorted(set(map(len, left_out)))
    for parts, info in inside:
        if parts == (RESULTS_FILE,):
            raise ValueError("it holds results as well as a bot, and a bot may not see results")
        if not is_clutter(parts) and not any(parts[:depth] in left_out for depth in depths if depth < len(parts)):
            require_readable(info)
            yield SourceFile(PurePosixPath("/".join(parts)), info.file_size, partial(archive.open, info))


def _top_folder(paths: list[Parts]) -> Parts:
    """The one that holds the bot, which may be wrapped in others."""
    manifests = sorted((parts for parts in paths if parts[-1] == FILE_NAME and "__MACOSX" not in parts), key=len)
    if not manifests:
        raise ValueError(f"it has no {FILE_NAME}")
    if len(manifests) > 1 and len(manifests[0]) == len(manifests[1]):
        raise ValueError(f"it holds more than one bot: {'/'.join(manifests[0])} and {'/'.join(manifests[1])}")
    return manifests[0][:-1]
