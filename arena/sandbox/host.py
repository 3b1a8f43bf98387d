"""What the machine has to spare, so that no bot is charged for its being busy or short of memory."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.sandbox.cgroups import cpu_quotas, memory_headroom

_LONGEST_TICK_SECONDS = 0.1
_MOST_CROWDING = 20
_LOAD, _MEMORY_EVENTS = Path("/proc/loadavg"), Path("/proc/vmstat")


class Tick(NamedTuple):
    """What the machine did between two readings of its load."""

    seconds: float
    """Less any time for which the reader was paused."""
    idle_seconds: float
    """Of all the cores together."""
    crowding: float
    """How many threads wanted each core at the end of it, and at least one."""

    def wall_seconds(self, cpu_seconds: float) -> float:
        """How much of it counts against a program that used this much CPU time.

        A busy machine slows the wall clock, but never while the program had a core or one stood idle. So a bot gains
        nothing by being the cause of the load.
        """
        return max(self.seconds / self.crowding, min(self.seconds, cpu_seconds + self.idle_seconds))


class LoadMeter:
    """Read it at least ten times a second."""

    def __init__(self) -> None:
        self._time, self._idle = time.monotonic(), psutil.cpu_times().idle

    def tick(self) -> Tick:
        now, idle = time.monotonic(), psutil.cpu_times().idle
        tick = Tick(min(now - self._time, _LONGEST_TICK_SECONDS), idle - self._idle, _crowding())
        self._time, self._idle = now, idle
        return tick


def cores() -> int:
    """Those that this process may use, within any quota of its container or service."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([allowed, *map(math.ceil, cpu_quotas())])


def available_memory() -> int:
    """In bytes, within any limit of this process's container or service."""
    return min([psutil.virtual_memory().available, *memory_headroom()])


def memory_kills() -> int:
    """How many processes the kernel has ended for want of memory since it booted. Zero where that is not known."""
    with suppress(FileNotFoundError, ValueError):
        words = _MEMORY_EVENTS.read_text().split()
        return int(words[words.index("oom_kill") + 1])
    return 0


def _crowding() -> float:
    with suppress(FileNotFoundError):
        others = int(_LOAD.read_text().split()[3].partition("/")[0]) - 1
        return min(max(1, others / (os.cpu_count() or 1)), _MOST_CROWDING)
    # Only Linux says. Elsewhere the worst is assumed, so time counts when the bot has a core or one stands idle.
    return _MOST_CROWDING
