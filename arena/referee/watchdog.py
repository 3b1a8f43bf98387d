"""A thread that looks in on the bots while the referee waits for one, and says how much time each has had."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from random import SystemRandom
from typing import NamedTuple, Self

import psutil

_TICK_SECONDS = 0.05
_MOST_CROWDING = 20
_LOAD = Path("/proc/loadavg")


class Tick(NamedTuple):
    """What the machine did since the watchdog's last visit."""

    seconds: float
    """Less any time for which the referee was paused."""
    idle_seconds: float
    """Of all the cores together."""
    crowding: float
    """How many threads wanted each core at the end of it, and at least one."""

    def wall_seconds(self, cpu_seconds: float) -> float:
        """How much of it counts against a bot that used this much CPU time.

        A busy machine slows the wall clock, but never while the bot had a core or one stood idle. So a bot gains
        nothing by being the cause of the load.
        """
        return max(self.seconds / self.crowding, min(self.seconds, cpu_seconds + self.idle_seconds))


class Watchdog:
    """Calls each of its `checks` about twenty times a second."""

    def __init__(self) -> None:
        self.checks: set[Callable[[Tick], None]] = set()
        self._is_done = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done.set()
        self._thread.join()

    def _run(self) -> None:
        rng = SystemRandom()
        last_time, last_idle = time.monotonic(), psutil.cpu_times().idle
        # At uneven intervals, so that a bot cannot time its sleep or its load to fall between visits.
        while not self._is_done.wait(_TICK_SECONDS * rng.uniform(0.5, 1.5)):
            now, idle = time.monotonic(), psutil.cpu_times().idle
            tick = Tick(min(now - last_time, 2 * _TICK_SECONDS), idle - last_idle, _crowding())
            last_time, last_idle = now, idle
            for check in self.checks.copy():
                check(tick)


def _crowding() -> float:
    with suppress(FileNotFoundError):
        others = int(_LOAD.read_text().split()[3].partition("/")[0]) - 1
        return min(max(1, others / (os.cpu_count() or 1)), _MOST_CROWDING)
    return 1
