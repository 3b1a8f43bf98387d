"""Where blocks are played."""

import socket
import subprocess
import sys
from abc import ABC, abstractmethod
from multiprocessing.connection import Connection, wait
from typing import Self

from arena.errors import HostError
from arena.referee.block import Block
from arena.tournament.outcome import Outcome

_STOP_SECONDS = 1.5


class Runner(ABC):
    jobs: int
    """How many blocks it plays at once."""

    @abstractmethod
    def submit(self, block: Block) -> None: ...

    @abstractmethod
    def collect(self, seconds: float) -> list[tuple[Block, Outcome | HostError]]:
        """The blocks that have ended, after waiting at most this long for news."""

    @abstractmethod
    def deals_under_way(self) -> float:
        """The deals played so far in blocks that have not ended."""

    @abstractmethod
    def stop(self) -> None:
        """Abandon the blocks that have not ended, and leave no bot running."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class _Worker:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            # Not forked, which is unsafe beside gRPC's threads; and in a session that Ctrl-C does not reach.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "arena.tournament.worker", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.connection = Connection(ours.detach())
        self.block: Block | None = None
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
        self.jobs = jobs
        self._workers: list[_Worker] = []

    def submit(self, block: Block) -> None:
        if all(worker.block for worker in self._workers):
            self._workers.append(_Worker())
        worker = next(worker for worker in self._workers if not worker.block)
        worker.block = block
        try:
            worker.connection.send(block)
        except OSError:
            worker.process.kill()

    def collect(self, seconds: float) -> list[tuple[Block, Outcome | HostError]]:
        ended = []
        ready = wait([worker.connection for worker in self._workers], seconds)
        for worker in [worker for worker in self._workers if worker.connection in ready]:
            try:
                message = worker.connection.recv()
            except (EOFError, OSError):
                self._workers.remove(worker)
                message = HostError(f"a worker process ended with status {worker.reap()}")
            if not isinstance(message, Outcome | HostError):
                worker.deals = message
            elif worker.block:
                ended.append((worker.block, message))
                worker.block, worker.deals = None, 0
        return ended

    def deals_under_way(self) -> float:
        return sum(worker.deals for worker in self._workers)

    def stop(self) -> None:
        for worker in self._workers:
            worker.connection.close()
        while self._workers:
            self._workers.pop().reap()
