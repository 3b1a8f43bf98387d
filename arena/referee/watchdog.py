"""A thread that keeps wall time and looks in on the bots while the referee waits for one."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

_TICK_SECONDS = 0.05
_LOAD = Path("/proc/loadavg")


class Watchdog:
    def __init__(self) -> None:
        self.now = 0.0
        """Wall time, less what the host lost by being paused or having more to run than it has cores."""
        self.checks: set[Callable[[], None]] = set()
        self._is_done = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done.set()
        self._thread.join()

    def _run(self) -> None:
        last = time.monotonic()
        while not self._is_done.wait(_TICK_SECONDS):
            elapsed = time.monotonic() - last
            last += elapsed
            self.now += min(elapsed, 2 * _TICK_SECONDS) / _crowding()
            for check in self.checks.copy():
                check()


def _crowding() -> float:
    """How many other threads want each core at this instant, and at least one."""
    if not _LOAD.exists():
        return 1
    others = int(_LOAD.read_text().split()[3].partition("/")[0]) - 1
    return max(1, others / (os.cpu_count() or 1))
