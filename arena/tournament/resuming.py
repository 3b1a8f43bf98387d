"""Keeping what a run needs in order to go on or be reviewed, whatever becomes of the bots' sources and of the cache."""

import dataclasses
import hashlib
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from arena.bots import cache
from arena.bots.bundled import BUNDLED
from arena.bots.snapshot import Snapshot, cached_snapshot, take_snapshot
from arena.errors import HostError, InputError
from arena.execution.field import StoredBots
from arena.results.plan import Entry
from arena.results.store import PLAN_FILE, Results
from arena.sandbox.attached import is_loopback_address

_BOTS = "bots"


def keep_bots(results: Results, entries: Iterable[Entry], sandbox: str) -> None:
    if sandbox == "none":
        _consent(results).mkdir(exist_ok=True)
    for digest in {entry.digest for entry in entries} - {""}:
        shutil.copytree(cache.cache_folder("snapshots") / digest, results.folder / _BOTS / digest, dirs_exist_ok=True)


def kept_bots(results: Results) -> StoredBots:
    def entries() -> dict[str, Entry]:
        return {entry.name: entry for entry in results.plan.entries}

    return StoredBots(entries, lambda name: _recalled(entries()[name], results))


def kept_sandbox(results: Results) -> str:
    """The run's own, except that a folder from elsewhere cannot ask for its bots to be run unconfined."""
    sandbox = results.plan.sandbox
    return sandbox if sandbox == "docker" or (sandbox == "none" and _consent(results).exists()) else "auto"


def _consent(results: Results) -> Path:
    return cache.cache_folder("unconfined") / hashlib.sha256((results.folder / PLAN_FILE).read_bytes()).hexdigest()


def _recalled(entry: Entry, results: Results) -> Snapshot | str:
    if not entry.digest and is_loopback_address(entry.source):
        return entry.source
    return dataclasses.replace(_recalled_files(entry, results), parameters=entry.parameters)


def _recalled_files(entry: Entry, results: Results) -> Snapshot:
    limit, kept = results.plan.limits.bot_mb, str(results.folder.absolute() / _BOTS / entry.digest)
    # Only the bundled files themselves have a bundled bot's right to run without a sandbox.
    if entry.source in BUNDLED and (bundled := take_snapshot(entry.source, limit)).digest == entry.digest:
        return bundled
    if entry.digest and (cached := cached_snapshot(entry.name, kept, entry.digest)):
        return cached
    for place in (kept, entry.source):
        with suppress(InputError):
            if (snapshot := take_snapshot(place, limit, entry.name)).digest == entry.digest:
                return snapshot
    raise HostError(f'the files that bot "{entry.name}" began with are gone; put them back at {entry.source}')
