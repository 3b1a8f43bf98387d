"""The user's cache of snapshots and runtimes. A folder in it is complete or absent, and never changes."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from arena.sandbox.janitor import Chore


def cache_folder(kind: str) -> Path:
    root = Path(os.environ.get("ARENA_CACHE") or platformdirs.user_cache_path("solo-whist-arena")).resolve()
    root.mkdir(parents=True, exist_ok=True)
    # Its contents are open to the sandbox's user, so other users must be stopped here.
    (root / kind).mkdir(mode=0o700, exist_ok=True)
    return root / kind


@contextmanager
def draft() -> Iterator[Path]:
    """An empty folder, which is removed unless it is published."""
    folder = cache_folder("drafts") / secrets.token_hex(8)
    chore = Chore("folder", str(folder))
    try:
        folder.mkdir()
        yield folder
    finally:
        chore.do()


def publish(folder: Path, target: Path) -> None:
    """Move a draft into place, unless another process was first."""
    # Whatever the umask, and whether or not a run bit survived the journey.
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755)
    try:
        folder.rename(target)
    except OSError:
        if not target.is_dir():
            raise
