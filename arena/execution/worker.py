"""The worker process, which does the jobs that its coordinator sends and exits when their link closes.

While a job runs, the worker sends back its progress, effort and notices. Last it sends the result, or an `ArenaError`.
"""

import gc
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NoReturn

from arena.errors import ArenaError, HostError, UnexplainedFailure
from arena.execution.effort import READING_SECONDS, EffortMeter
from arena.execution.jobs import Job
from arena.referee.notices import first_only
from arena.sandbox import cleanup
from arena.system import system

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_PROGRESS_SECONDS = 0.1


def _exit() -> NoReturn:
    cleanup.finish()
    os._exit(0)


def _listen(coordinator: "Connection[Any, Any]", jobs: SimpleQueue[Job]) -> None:
    """Queue the jobs that arrive. This has its own thread, so that a closed link ends the process even in mid-job."""
    try:
        while True:
            jobs.put(coordinator.recv())
    except (EOFError, OSError):
        _exit()


@contextmanager
def _telling_effort(tell: Callable[[object], None]) -> Iterator[None]:
    """Report a job's effort while it runs. No report is sent after the context ends, so none follows the result."""
    meter, is_done = EffortMeter(), threading.Event()

    def report() -> None:
        while not is_done.wait(READING_SECONDS):
            tell(meter.read())

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        is_done.set()
        reporter.join()


def _main(coordinator: "Connection[Any, Any]") -> None:
    # A block makes millions of short-lived objects and next to no cycles.
    gc.freeze()
    gc.set_threshold(1_000_000)
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_listen, args=(coordinator, jobs), daemon=True).start()
    last_told, sending = 0.0, threading.Lock()

    def tell(message: object) -> None:
        try:
            with sending:
                coordinator.send(message)
        except OSError:
            _exit()

    def progress(deals: float) -> None:
        nonlocal last_told
        if time.monotonic() - last_told > _PROGRESS_SECONDS:
            last_told = time.monotonic()
            tell(float(deals))

    # Bots are started from this thread because bubblewrap dies with the thread that started it.
    while True:
        try:
            job = jobs.get()
            with _telling_effort(tell):
                result = job.run(progress, first_only(tell))
            tell(result)
            del job, result
        except ArenaError as error:
            tell(error)
        except OSError as error:
            tell(HostError(str(error)))
        except Exception:
            tell(UnexplainedFailure(f"the referee has a bug:\n{traceback.format_exc()}"))
        gc.collect()


if __name__ == "__main__":
    _main(system.open_link(sys.argv[1]))
