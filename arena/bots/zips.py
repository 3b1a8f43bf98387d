"""Opening a stranger's zip."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena.bots.sources import MAX_FILES
from arena.limits import MB

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
"""What `zipfile` raises for an archive that is damaged."""

# The list of members is read into memory whole. This is room for the most files allowed, and for clutter besides.
_LARGEST_LISTING = 8 * MB
_ENCRYPTED, _UTF_8 = 0x1, 0x800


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
                # macOS writes names as UTF-8 without saying so. Windows writes them in a code page.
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


def has_known_name(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bool:
    """Not if it is in the code page of the machine that made the zip, which could be any."""
    return info.filename.isascii() or bool(info.flag_bits & _UTF_8 or getattr(archive, "metadata_encoding", None))
