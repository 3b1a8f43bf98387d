"""The files of a bot, from a zip as people really make one."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from arena.bots.manifest import FILE_NAME
from arena.bots.sources import FOLDER_MARKERS, MAX_FILES, RESULTS_FILE, SourceFile, is_clutter, safe_path
from arena.errors import InputError
from arena.limits import MB

# The list of members is read into memory whole. This is room for the most files allowed, and for clutter besides.
_LARGEST_LISTING = 8 * MB
_ENCRYPTED = 1


class SmallReads:
    """A file that refuses to be read in large pieces, as an archive's own headers may ask it to be."""

    def __init__(self, path: Path, most: int, refusal: str) -> None:
        self._file, self._most, self._refusal = path.open("rb"), most, refusal
        self.seek, self.tell, self.seekable = self._file.seek, self._file.tell, self._file.seekable
        self.close = self._file.close

    def read(self, size: int = -1) -> bytes:
        if size > self._most:
            raise ValueError(self._refusal)
        return self._file.read(size)


@contextmanager
def zip_files(path: Path, shown_as: str) -> Iterator[list[SourceFile]]:
    """Raises `ValueError` for a member that is not allowed."""
    file = SmallReads(path, _LARGEST_LISTING, f"it lists far more than the limit of {MAX_FILES:,} files")
    try:
        try:
            # macOS writes names as UTF-8 without saying so. Windows writes them in the format's own code page.
            archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(file)
        yield _unwrapped([member for info in archive.infolist() if (member := _member(archive, info))])
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{shown_as} is not a zip, or is damaged: {error}") from None
    finally:
        file.close()


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> tuple[SourceFile, str] | None:
    """The file, and why it cannot be used if it turns out to be part of the bot."""
    name = info.filename.replace("\\", "/")
    path = safe_path(name)
    if name.endswith("/") or not path.parts:
        return None
    if info.header_offset < 0:
        raise zipfile.BadZipFile("its start is missing")
    objection = ""
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        objection = f"{name} is a link or a special file"
    elif info.flag_bits & _ENCRYPTED:
        objection = f"{name} is encrypted"
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        objection = f"{name} is neither stored nor deflated; zip it again with the usual method"
    return SourceFile(path, info.file_size, partial(archive.open, info)), objection


def _unwrapped(members: list[tuple[SourceFile, str]]) -> list[SourceFile]:
    manifests = [file.path for file, _ in members if file.path.name == FILE_NAME and "__MACOSX" not in file.path.parts]
    if not manifests:
        raise ValueError(f"it has no {FILE_NAME}")
    top, *others = sorted(manifests, key=lambda path: len(path.parts))
    if others and len(others[0].parts) == len(top.parts):
        raise ValueError(f"it holds more than one bot: {top} and {others[0]}")

    inside = [(file, objection) for file, objection in members if file.path.is_relative_to(top.parent)]
    left_out = {file.path.parent for file, _ in inside if file.path.name in FOLDER_MARKERS} - {top.parent}
    files = []
    for file, objection in inside:
        path = PurePosixPath(*file.path.parts[len(top.parts) - 1 :])
        if str(path) == RESULTS_FILE:
            raise ValueError("it holds results as well as a bot, and a bot may not see results")
        if path.parts and not is_clutter(path) and left_out.isdisjoint(file.path.parents):
            if objection:
                raise ValueError(objection)
            files.append(file._replace(path=path))
    return files
