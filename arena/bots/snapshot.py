"""A bot's files, frozen in the cache under a hash of their contents."""

import hashlib
import io
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.bots import cache
from arena.bots.bundled import BUNDLED, shipped
from arena.bots.manifest import FILE_NAME, Manifest, clean_name, read_manifest
from arena.bots.sources import SourceFile, folder_files
from arena.errors import InputError
from arena.limits import MB
from arena.spelling import plain, unknown

MAX_FILES = 10_000


@dataclass(frozen=True)
class Snapshot:
    name: str
    source: str
    """A bundled bot's name, or an absolute path."""
    digest: str
    manifest: Manifest

    @property
    def folder(self) -> Path:
        return cache.cache_folder("snapshots") / self.digest

    @property
    def is_bundled(self) -> bool:
        return self.source in BUNDLED


def take_snapshot(bot: str, limit_mb: int) -> Snapshot:
    """`bot` is a bundled name, a folder with a bot.toml, or one .py file."""
    is_bundled = bot in BUNDLED or (plain(bot) in BUNDLED and not Path(bot).exists())
    path = shipped("sample_bots") / plain(bot) if is_bundled else Path(os.path.abspath(bot))  # noqa: PTH100
    if path.name == FILE_NAME and path.is_file():
        path = path.parent
    try:
        with cache.draft() as draft:
            _copy(_files(path, bot), draft, limit_mb, bot)
            manifest = read_manifest(draft, bot.rstrip("/"))
            name = manifest.name or _name_of(path)
            snapshot = Snapshot(name, plain(bot) if is_bundled else str(path), folder_digest(draft), manifest)
            cache.publish(draft, snapshot.folder)
    except RecursionError:
        raise InputError(f"the folders of {bot} are nested too deeply") from None
    return snapshot


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()):
        with (folder / name).open("rb") as file:
            digest.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _name_of(path: Path) -> str:
    try:
        return clean_name(path.name if path.is_dir() else path.stem)
    except ValueError as error:
        raise InputError(f"{path.name!r} cannot name a bot: {error}") from None


def _files(path: Path, bot: str) -> Iterable[SourceFile]:
    if path.is_dir():
        if not (path / FILE_NAME).is_file():
            raise InputError(f"the folder {bot} has no {FILE_NAME}; `arena new` makes a bot to start from")
        return folder_files(path)
    if not path.is_file():
        raise InputError(unknown("bot", bot, [*BUNDLED, *_bots_beside(Path(bot))]))
    if path.suffix.lower() == ".py":
        # -P keeps a file called random.py from hiding the library's.
        run = json.dumps(["python", "-P", f"./{path.name}"], ensure_ascii=False)
        manifest = f'runtime = "python"\nrun = {run}\n'.encode(errors="replace")
        return [
            SourceFile(PurePosixPath(path.name), path.stat().st_size, lambda: path.open("rb")),
            SourceFile(PurePosixPath(FILE_NAME), len(manifest), lambda: io.BytesIO(manifest)),
        ]
    raise InputError(
        f"{bot} is not a bot: name a folder with a {FILE_NAME}, a .py file, or one of {', '.join(BUNDLED)}"
    )


def _bots_beside(path: Path) -> list[str]:
    beside = [*path.parent.glob("*.py"), *(manifest.parent for manifest in path.parent.glob(f"*/{FILE_NAME}"))]
    return sorted(map(str, beside))


def _copy(files: Iterable[SourceFile], folder: Path, limit_mb: int, bot: str) -> None:
    def too_large(file: SourceFile) -> InputError:
        return InputError(f"{bot} passes the limit of {limit_mb} MB at {file.path}; --bot-mb raises the limit")

    # Refuse by the stated sizes before copying anything, and then by the bytes really written.
    listed, stated = [], 0
    for file in files:
        listed.append(file)
        stated += file.size
        if len(listed) > MAX_FILES:
            raise InputError(f"{bot} passes the limit of {MAX_FILES:,} files at {file.path}")
        if stated > limit_mb * MB:
            raise too_large(file)
    written = 0
    for file in listed:
        (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
        with file.open() as source, (folder / file.path).open("xb") as target:
            while data := source.read(MB):
                written += target.write(data)
                if written > limit_mb * MB:
                    raise too_large(file)
