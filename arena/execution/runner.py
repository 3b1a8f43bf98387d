"""Where jobs are done."""

import subprocess
import sys
from abc import ABC, abstractmethod
from multiprocessing.connection import Pipe, wait
from typing import Any, Self

from arena.errors import UnexplainedFailure
from arena.execution.capacity import Capacity
from arena.execution.jobs import Job
from arena.limits import Limits
from arena.referee.notices import Notice, Notify
from arena.sandbox.host import available_memory
from arena.system import system

MEMORY_SHARE = 0.7
"""Of what is free at the start. The rest is for the machine's other programs."""
_STOP_SECONDS = 1.5


class Runner(ABC):
    """Takes jobs, and gives back their results."""

    def __init__(self) -> None:
        self.notify: Notify = lambda notice: None
        """Given the jobs' notices as they come, on any thread."""

    @property
    @abstractmethod
    def jobs(self) -> int:
        """How many it has cores for. It takes more if it is given them."""

    @property
    @abstractmethod
    def bytes_per_job(self) -> int:
        """The memory that one job may count on."""

    def capacity(self, limits: Limits) -> Capacity:
        return Capacity(self.jobs, self.bytes_per_job, limits)

    @abstractmethod
    def submit(self, job: Job) -> None: ...

    @abstractmethod
    def collect(self, seconds: float) -> list[tuple[Job, Any]]:
        """The jobs that have ended, each with its result or an `ArenaError`, after waiting at most this long."""

    @abstractmethod
    def deals_under_way(self) -> float:
        """The deals played so far in blocks that have not ended."""

    @abstractmethod
    def stop(self) -> None:
        """Abandon the jobs that have not ended, and leave no bot running."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class _Worker:
    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            # Not forked, which is unsafe beside gRPC's threads.
            self.process = system.start_linked([sys.executable, "-P", "-m", "arena.execution.worker"], theirs)
        self.job: Job | None = None
        self.deals = 0.0

    def reap(self) -> int:
        self.connection.close()
        try:
            return self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            return self.process.wait()


class LocalRunner(Runner):
    """Worker processes on this machine, started as they are needed."""

    def __init__(self, jobs: int) -> None:
        super().__init__()
        self._jobs, self._available_bytes = jobs, available_memory()
        # The first does its imports while the coordinator is still getting ready. A short run needs no other.
        self._workers = [_Worker()]

    @property
    def jobs(self) -> int:
        return self._jobs

    @property
    def bytes_per_job(self) -> int:
        return int(MEMORY_SHARE * self._available_bytes / self._jobs)

    def submit(self, job: Job) -> None:
        if all(worker.job for worker in self._workers):
            self._workers.append(_Worker())
        worker = next(worker for worker in self._workers if not worker.job)
        worker.job = job
        try:
            worker.connection.send(job)
        except OSError:
            worker.process.kill()

    def collect(self, seconds: float) -> list[tuple[Job, Any]]:
        ended = []
        ready = wait([worker.connection for worker in self._workers], seconds)
        for worker in [worker for worker in self._workers if worker.connection in ready]:
            try:
                message = worker.connection.recv()
            except (EOFError, OSError):
                self._workers.remove(worker)
                message = UnexplainedFailure(f"a worker process ended with status {worker.reap()}")
            if isinstance(message, float):
                worker.deals = message
            elif isinstance(message, Notice):
                self.notify(message)
            elif worker.job:
                ended.append((worker.job, message))
                worker.job, worker.deals = None, 0
        return ended

    def deals_under_way(self) -> float:
        return sum(worker.deals for worker in self._workers)

    def stop(self) -> None:
        for worker in self._workers:
            worker.connection.close()
        while self._workers:
            self._workers.pop().reap()
