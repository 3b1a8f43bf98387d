"""Taking formats' jobs to a runner and their results back, whatever fails on the way."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from arena.errors import ArenaError, OutOfMemory
from arena.execution.jobs import Job
from arena.execution.retries import TRIES, Blame, JobAttempt, attempts, pause_after
from arena.execution.runner import Runner
from arena.tournament.formats.base import Format

_POLL_SECONDS = 0.1
_FAILING_JOBS_PER_ENTRY = 2
"""An entry that is in this many is given no more until they are explained."""


class _Setback:
    """Something that has failed, and is put off for longer each time."""

    def __init__(self) -> None:
        self.error: Exception | None = None
        self.failures = 0
        self.due = 0.0

    def note(self, error: Exception) -> None:
        self.error, self.failures = error, self.failures + 1
        self.due = time.monotonic() + pause_after(self.failures)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self.due


class _Task:
    """One of a format's jobs, from its first attempt until its result is stored."""

    def __init__(self, source: Format, job: Job, suspects: Collection[str]) -> None:
        self.source, self.job = source, job
        self.attempts = attempts(job, suspects)
        self.attempt: JobAttempt | None = next(self.attempts)
        """None once there is a result."""
        self.result: object = None
        self.is_running = False
        self.setback = _Setback()

    @property
    def is_stuck(self) -> bool:
        return self.setback.failures >= TRIES or bool(self.attempt and self.attempt.is_stuck)


class Coordinator:
    """Any number of formats may share one. A failure of any of them puts off only what it concerns."""

    def __init__(
        self,
        runner: Runner,
        on_failure: Callable[[Format, Exception], None] = lambda source, error: None,
        on_blame: Callable[[Format, Blame], None] = lambda source, blame: None,
    ) -> None:
        self._runner, self._on_failure, self._on_blame = runner, on_failure, on_blame
        self._tasks: list[_Task] = []
        self._blamed: set[str] = set()
        self._running: dict[Job, _Task] = {}
        self._setbacks: dict[tuple[Format, str | None], _Setback] = {}
        """In making jobs: for one entry of a format, or for all of it."""

    def running(self, source: Format | None = None) -> int:
        return sum(source in (None, task.source) for task in self._running.values())

    def feed(self, source: Format, places: int, spare_places: int = 0) -> None:
        """Start up to `places` of its jobs, with those that are due again first. Spare places are for urgent jobs."""
        for task in self._tasks_of(source):
            if places + spare_places > 0 and task.attempt and not task.is_running and task.setback.is_due:
                if not source.is_wanted(task.job):
                    self._tasks.remove(task)
                    continue
                self._submit(task, is_urgent=places <= 0)
                places -= 1
        while places + spare_places > 0 and (job := self._new_job(source, only_if_urgent=places <= 0)):
            self._tasks.append(task := _Task(source, job, self._blamed))
            self._submit(task, is_urgent=places <= 0)
            places -= 1

    def collect(self, seconds: float) -> None:
        """Wait at most this long for jobs to end, and store what is ready."""
        for job, result in self._runner.collect(seconds):
            task = self._running.pop(job)
            task.is_running = False
            if task in self._tasks:
                self._hear(task, job, result)
        for task in [task for task in self._tasks if not task.attempt and task.setback.is_due]:
            with self._putting_off(task):
                self._finish(task)

    def drop(self, source: Format) -> None:
        """Forget a format. What its running jobs bring back is thrown away."""
        self._tasks = [task for task in self._tasks if task.source is not source]
        self._setbacks = {key: each for key, each in self._setbacks.items() if key[0] is not source}

    def play_out(self, source: Format, on_progress: Callable[[float], None] = lambda deals: None) -> None:
        """Play one format to its end, or raise the failure of the host that keeps it from that.

        `on_progress` is told the number of deals in the blocks that are under way.
        """
        while not source.is_done:
            self.feed(source, self._runner.jobs - self.running())
            if error := self._dead_end(source):
                raise error
            self.collect(_POLL_SECONDS)
            on_progress(self._runner.deals_under_way())

    def _tasks_of(self, source: Format) -> list[_Task]:
        return [task for task in self._tasks if task.source is source]

    def _new_job(self, source: Format, only_if_urgent: bool) -> Job | None:
        while (source, None) not in self._setbacks or self._setbacks[source, None].is_due:
            waiting = self._waiting(source)
            try:
                job = source.urgent_job(waiting) if only_if_urgent else source.next_job(waiting)
            except Exception as error:
                entry = error.entry if isinstance(error, ArenaError) and error.entry not in waiting else None
                self._setbacks.setdefault((source, entry), _Setback()).note(error)
                self._on_failure(source, error)
                if entry is None:
                    break
            else:
                for entry in (None, *(job.field.bots if job else ())):
                    self._setbacks.pop((source, entry), None)
                return job
        return None

    def _waiting(self, source: Format) -> set[str]:
        waiting = {key[1] for key, setback in self._setbacks.items() if key[0] is source and not setback.is_due}
        suspects = Counter[str]()
        for task in self._tasks_of(source):
            if entry := getattr(task.setback.error, "entry", None):
                waiting.add(entry)
            elif task.setback.error:
                suspects.update(task.job.field.bots.keys() - set(source.fillers))
        waiting.update(entry for entry, jobs in suspects.items() if jobs >= _FAILING_JOBS_PER_ENTRY)
        return {entry for entry in waiting if entry is not None}

    def _submit(self, task: _Task, is_urgent: bool) -> None:
        assert task.attempt
        with self._putting_off(task):
            (self._runner.submit_urgent if is_urgent else self._runner.submit)(task.attempt.job)
            self._running[task.attempt.job], task.is_running = task, True

    def _hear(self, task: _Task, job: Job, result: object) -> None:
        if job is task.job and isinstance(result, ArenaError):
            task.setback.error = result
            self._on_failure(task.source, result)
            with self._putting_off(task):
                if isinstance(result, OutOfMemory) and task.source.shrink(job):
                    self._tasks.remove(task)
                    return
        try:
            task.attempt = task.attempts.send(result)
            task.setback.due = time.monotonic() + task.attempt.pause_seconds
        except StopIteration as end:
            task.attempt, task.result, task.setback = None, end.value, _Setback()
        except Exception as error:
            task.attempts = attempts(task.job, self._blamed)
            task.attempt = next(task.attempts)
            task.setback.note(error)
            self._on_failure(task.source, error)

    def _finish(self, task: _Task) -> None:
        if isinstance(task.result, Blame):
            replacement = task.source.blame(task.job, task.result)
            self._blamed.add(task.result.entry)
            self._on_blame(task.source, task.result)
            if replacement:
                self._tasks.append(_Task(task.source, replacement, self._blamed))
        elif not task.source.is_done:
            task.source.store(task.job, task.result)
        self._tasks.remove(task)

    def _dead_end(self, source: Format) -> Exception | None:
        """A failure that no more tries will mend, once it is everybody's or nothing else is left to do."""
        tasks = self._tasks_of(source)
        errors = [task.setback.error for task in tasks if task.is_stuck]
        is_busy = len(errors) < len(tasks)
        errors += [each.error for key, each in self._setbacks.items() if key[0] is source and each.failures >= TRIES]
        return next((error for error in errors if not (is_busy and getattr(error, "entry", None))), None)

    @contextmanager
    def _putting_off(self, task: _Task) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            task.setback.note(error)
            self._on_failure(task.source, error)
