"""The one policy for a job that fails.

It is done again as it was, so that spoiling a block gains nothing. If it keeps failing, its entries are tried apart.
One is to blame only if it fails alone, before and after a sound bot succeeds in its place.
"""

import dataclasses
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable, Collection, Generator
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeVar

from arena.bots.advice import BadBuild
from arena.bots.bundled import HOUSE_BOT, LANGUAGES, shipped
from arena.bots.failures import FaultKind, Retired
from arena.bots.snapshot import Snapshot, take_snapshot
from arena.errors import ArenaError, HostError, NoWorkers, UnexplainedFailure
from arena.execution.jobs import Job
from arena.limits import Limits

TRIES = 3
FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 60

_T = TypeVar("_T")


class Backoff:
    """A Backoff says when some work may next be tried. The pause doubles with each failure, up to a minute."""

    def __init__(self) -> None:
        self.error: Exception | None = None
        """The error of the latest failure."""
        self.failures = 0
        self._due = 0.0

    def note_failure(self, error: Exception) -> None:
        """Count a failure, and put the work off for longer than after the failure before."""
        self.error, self.failures = error, self.failures + 1
        self.put_off(_pause_after(self.failures))

    def note_success(self) -> None:
        """Forget the failures, so that the next has the shortest pause. A pause that has begun still holds."""
        self.error, self.failures = None, 0

    def put_off(self, seconds: float) -> None:
        """Make the work due this many seconds from now."""
        self._due = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return max(0, self._due - time.monotonic())

    @property
    def is_due(self) -> bool:
        return not self.seconds_left


class JobAttempt(NamedTuple):
    """A job to do next, and how long to wait first."""

    job: Job
    pause_seconds: float = 0
    is_stuck: bool = False
    """Whether all has been tried and nobody is to blame, so that only a change in the host can help."""


class Blame(NamedTuple):
    """The entry that a job keeps failing for."""

    entry: str
    failure: Retired
    is_lasting: bool
    """Whether it would fail in any other job too, as a bot that does not build would."""

    @property
    def reason(self) -> str:
        return f"It {self.failure.summary}."


Attempts = Generator[JobAttempt, object, object]


def attempts(job: Job, suspects: Collection[str] = ()) -> Attempts:
    """Send it each attempt's result. It ends by returning the job's own result, or a `Blame`.

    `suspects` have been to blame before, and so are tried first.
    """
    result = yield JobAttempt(job)
    for failures in count(1):
        if not isinstance(result, ArenaError):
            break
        if failures % TRIES == 0:
            blame = yield from _find_blame(job, result, suspects)
            if blame:
                return blame
        is_stuck = failures >= TRIES or isinstance(result, NoWorkers)
        result = yield JobAttempt(job, _pause_after(failures), is_stuck)
    return result


def despite_host_failures(work: Callable[[], _T]) -> _T:
    """Return the result of `work`, which is tried up to `TRIES` times if the host fails.

    This is for a trial start, which somebody is waiting for. A bot's own failure is therefore raised at once.
    """
    backoff = Backoff()
    while True:
        try:
            return work()
        except (HostError, UnexplainedFailure) as error:
            backoff.note_failure(error)
            if backoff.failures >= TRIES or isinstance(error, NoWorkers):
                raise
        time.sleep(backoff.seconds_left)


def _pause_after(failures: int) -> float:
    return float(min(FIRST_PAUSE_SECONDS * 2 ** min(failures - 1, 16), _LONGEST_PAUSE_SECONDS))


def _may_be_a_bots(result: object) -> bool:
    return isinstance(result, BadBuild | UnexplainedFailure)


def _find_blame(job: Job, error: ArenaError, suspects: Collection[str]) -> Generator[JobAttempt, object, Blame | None]:
    if not _may_be_a_bots(error):
        return None
    suspects_first = sorted(job.field.snapshots, key=lambda name: name not in suspects)
    for entry in [error.entry] if error.entry else suspects_first:
        try:
            alone = _with_house_bots(job.for_entry(entry), but=entry)
            control = _with(alone, entry, _sound_bot_like(job.field.snapshots[entry]))
        except (HostError, OSError):
            return None
        if not _may_be_a_bots((yield JobAttempt(alone))):
            continue
        if isinstance((yield JobAttempt(control)), ArenaError):
            return None
        if _may_be_a_bots(again := (yield JobAttempt(alone))):
            return _blame(entry, again)
    return None


def _blame(entry: str, error: object) -> Blame:
    if isinstance(error, BadBuild):
        return Blame(entry, Retired(FaultKind.START, "no longer builds", str(error)), is_lasting=True)
    summary = "made the referee fail on the same boards again and again, as no other bot did"
    return Blame(entry, Retired(FaultKind.CRASH, summary), is_lasting=False)


def _with_house_bots(job: Job, but: str) -> Job:
    house = take_snapshot(HOUSE_BOT, Limits().bot_mb)
    for entry in job.field.bots.keys() - {but}:
        job = _with(job, entry, house)
    return job


def _sound_bot_like(bot: Snapshot) -> Snapshot:
    """Its language's kit, which fails too if the host's toolchain is at fault."""
    if bot.manifest.runtime not in LANGUAGES:
        return take_snapshot(HOUSE_BOT, Limits().bot_mb)
    with tempfile.TemporaryDirectory() as folder:
        kit = shutil.copytree(shipped("sample_bots") / bot.manifest.runtime, Path(folder, "kit"))
        # Files that were never seen before, so that no earlier build is used.
        (kit / "unique.txt").write_text(secrets.token_hex())
        return take_snapshot(str(kit), Limits().bot_mb)


def _with(job: Job, entry: str, bot: Snapshot) -> Job:
    return dataclasses.replace(job, field=dataclasses.replace(job.field, bots={**job.field.bots, entry: bot}))
