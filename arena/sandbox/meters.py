"""This module meters a bot that has no cgroup, by adding up its processes.

A meter only reports a breach. Whoever reads the meter must enforce the limits.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path

import psutil

from arena.limits import MB, Limits
from arena.sandbox.base import Usage
from arena.sandbox.host import memory_kills
from arena.system import system

_KILLED = 137

Reading = tuple[float, int, int]
"""A reading is one process's CPU seconds (with those of its reaped children), resident bytes and threads."""


class Meter:
    """A meter adds up readings of a bot's processes. Each subclass has its own way to find those processes."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._last = Usage(0, 0)
        self._memory_kills = memory_kills()

    def explained(self, usage: Usage, exit_status: int | None) -> Usage:
        """Return the usage, marked with the breach "host memory" if the kernel seems to have killed the process.

        With no cgroup, such a kill shows only in the machine's own count of kills.
        """
        was_killed_by_kernel = exit_status == _KILLED and not usage.breach and memory_kills() > self._memory_kills
        return usage._replace(breach="host memory") if was_killed_by_kernel else usage

    def _total(self, readings: Iterable[Reading]) -> Usage:
        """Return the sum of the readings. CPU time never goes down, and a breach is never forgotten.

        Parents must be read before their children, or a child that ends in between is counted twice.
        """
        seconds, memory, threads = map(sum, zip((0, 0, 0), *readings, strict=True))
        breach = self._last.breach
        if threads >= self._limits.processes:
            breach = breach or "processes"
        if memory > self._limits.memory_mb * MB:
            breach = breach or "memory"
        self._last = Usage(max(seconds, self._last.cpu_seconds), int(memory), breach)
        return self._last


class NamespaceMeter(Meter):
    """This meter reads a sandbox's own /proc, which lists all the sandbox's processes and no others."""

    def usage(self, init: int) -> Usage:
        """Return the usage of the sandbox whose first process has the id `init` on the host."""
        return self._total(_namespace_readings(init))


def _namespace_readings(init: int) -> Iterator[Reading]:
    proc = Path(f"/proc/{init}/root/proc")
    with suppress(OSError):
        # Until the sandbox is set up, its root is still the host's.
        if proc.stat().st_dev == Path("/proc").stat().st_dev:
            return
        pids = sorted(int(entry.name) for entry in os.scandir(proc) if entry.name.isdigit())
        yield from _stat_readings(f"{proc}/{pid}/stat" for pid in pids)


def _stat_readings(files: Iterable[str]) -> Iterator[Reading]:
    ticks, page = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
    for name in files:
        with suppress(OSError, IndexError), FileIO(name) as file:
            # See proc_pid_stat(5). The name, in brackets, may hold anything.
            fields = file.read(4096).rpartition(b")")[2].split()
            yield sum(map(int, fields[11:15])) / ticks, int(fields[21]) * page, int(fields[17])


class ProcessMeter(Meter):
    """This meter reads one process that starts no others. It works only on Linux."""

    def __init__(self, limits: Limits, pid: int) -> None:
        super().__init__(limits)
        self._file = f"/proc/{pid}/stat"

    def usage(self) -> Usage:
        return self._total(_stat_readings([self._file]))


class TreeMeter(Meter):
    """This meter follows a process and its descendants, on any system. It misses a process that leaves the tree."""

    # Finding descendants means reading every process on the machine, so it is done less often as the tree grows older.
    _LONGEST_PAUSE, _SEARCHES_PER_AGE = 0.5, 4

    def __init__(self, limits: Limits, pid: int) -> None:
        super().__init__(limits)
        self._root = psutil.Process(pid)
        self.processes = [self._root]
        self._born = self._searched = time.monotonic()
        self._threads: dict[psutil.Process, int] = {}
        """Threads are counted once for each search, since on Windows counting them means reading every process too."""
        self._own_seconds: dict[psutil.Process, float] = {}
        """Each process's last CPU time is kept after it ends, since only Linux adds that time to its parent's."""

    def search(self) -> None:
        """Find the descendants afresh, and list them in `processes`."""
        self._searched, self._threads = time.monotonic(), {}
        with suppress(psutil.Error):
            self.processes = [self._root, *self._root.children(recursive=True)]

    def usage(self) -> Usage:
        now = time.monotonic()
        if now - self._searched > min(self._LONGEST_PAUSE, (now - self._born) / self._SEARCHES_PER_AGE):
            self.search()
        usage = self._total(self._readings())
        return usage._replace(cpu_seconds=max(usage.cpu_seconds, sum(self._own_seconds.values())))

    def _readings(self) -> Iterator[Reading]:
        for process in self.processes:
            with suppress(psutil.Error, OSError), process.oneshot():
                self._own_seconds[process], childrens = system.cpu_seconds(process)
                self._threads[process] = self._threads.get(process) or process.num_threads()
                yield self._own_seconds[process] + childrens, process.memory_info().rss, self._threads[process]
