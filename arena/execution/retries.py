"""The back-off for any work that fails, and the one policy for a job that fails.

A job that fails is done again exactly as it was, so that a bot gains nothing by spoiling a block of bad boards. Most
failures are the host's and soon pass, so the pause before each try is twice the last.

After every `TRIES` failures, if the error could be a bot's doing (a failed build, a dead worker, or an exception in the
referee), the entries are *tried apart*. If the error names an entry, only that entry is tried. For each entry in turn:

1. The entry plays its part of the job, with the house bot in all other seats. Unless that fails in a way that could be
   a bot's doing, the entry is cleared.
2. A sound bot of the same language takes the entry's place, as a control. If the control fails, the search ends with
   nobody blamed, so that a broken host or toolchain is not taken for a bot's fault.
3. Step 1 is repeated. If the entry fails again it is blamed, and the format's `blame` decides what follows.

If a job has failed `TRIES` times and nobody is blamed, the job is *stuck*. After `NoWorkers` it is stuck at once. A
stuck job is still offered again, and `Coordinator._dead_end` decides whether the run gives up.

`attempts` is this policy as a generator. It neither runs jobs nor waits. It yields what to try next and is sent the
result, so that the coordinator can keep many jobs at different steps of the policy without threads.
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
        """This is the error of the latest failure."""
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
    """A JobAttempt is the job to try next, and how long to wait first."""

    job: Job
    pause_seconds: float = 0
    is_stuck: bool = False
    """This is true once all has been tried and nobody is to blame, so that only a change in the host can help."""


class Blame(NamedTuple):
    """A Blame names the entry that keeps making a job fail, and says how it fails."""

    entry: str
    failure: Retired
    is_lasting: bool
    """This is true if the entry would fail in any other job too, as a bot that does not build would."""

    @property
    def reason(self) -> str:
        """The failure, as a sentence for the bot's authors."""
        return f"It {self.failure.summary}."


Attempts = Generator[JobAttempt, object, object]


def attempts(job: Job, suspects: Collection[str] = ()) -> Attempts:
    """Yield each attempt at a job, and be sent its result. Finally return the job's own result, or a `Blame`.

    `suspects` are entries that have been blamed before. They are the first to be tried apart.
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

    Trial starts use this function in place of `attempts`. Somebody is waiting for a trial start, so a bot's own failure
    is raised at once. So is `NoWorkers`, for which the runner has already waited.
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


def _may_be_a_bots_doing(result: object) -> bool:
    return isinstance(result, BadBuild | UnexplainedFailure)


def _find_blame(job: Job, error: ArenaError, suspects: Collection[str]) -> Generator[JobAttempt, object, Blame | None]:
    """Try the job's entries apart, and return the blame if one entry is shown to cause the failure."""
    if not _may_be_a_bots_doing(error):
        return None
    suspects_first = sorted(job.field.snapshots, key=lambda name: name not in suspects)
    for entry in [error.entry] if error.entry else suspects_first:
        try:
            alone = _with_house_bots(job.for_entry(entry), but=entry)
            control = _with_bot(alone, entry, _sound_bot_like(job.field.snapshots[entry]))
        except (HostError, OSError):
            return None
        if not _may_be_a_bots_doing((yield JobAttempt(alone))):
            continue
        if isinstance((yield JobAttempt(control)), ArenaError):
            return None
        if _may_be_a_bots_doing(again := (yield JobAttempt(alone))):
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
        job = _with_bot(job, entry, house)
    return job


def _sound_bot_like(bot: Snapshot) -> Snapshot:
    """Return the starter kit of the bot's language, which fails too if the host's toolchain is at fault."""
    if bot.manifest.runtime not in LANGUAGES:
        return take_snapshot(HOUSE_BOT, Limits().bot_mb)
    with tempfile.TemporaryDirectory() as folder:
        kit = shutil.copytree(shipped("sample_bots") / bot.manifest.runtime, Path(folder, "kit"))
        # A new file makes a new snapshot, so that the kit is really built and not taken from the cache.
        (kit / "unique.txt").write_text(secrets.token_hex())
        return take_snapshot(str(kit), Limits().bot_mb)


def _with_bot(job: Job, entry: str, bot: Snapshot) -> Job:
    """Return the job with another bot under the entry's name."""
    return dataclasses.replace(job, field=dataclasses.replace(job.field, bots={**job.field.bots, entry: bot}))
