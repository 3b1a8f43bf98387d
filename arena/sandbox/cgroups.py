"""This module has the kernel limit and meter a sandbox, through Linux's control groups (cgroups).

Both versions are supported. Version 1 has a tree of folders for each controller, such as `memory`, and version 2 has
one tree for them all. The module also reads the limits that a container or a service has put on the arena itself.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from arena.limits import MB, Limits
from arena.sandbox.base import Usage
from arena.sandbox.cleanup import CleanupTask

_ROOT = Path("/sys/fs/cgroup")
_V1_CONTROLLERS = ("memory", "pids", "cpu", "cpuacct")
_PERIOD_MICROSECONDS = 100_000
_NEARLY_FULL = 0.9


class Cgroup:
    """A cgroup limits and meters all the processes of one sandbox. Making one raises `OSError` if this user may not."""

    def __init__(self, limits: Limits) -> None:
        self._is_v2 = (_ROOT / "cgroup.controllers").exists()
        self._limits = limits
        name = f"arena-{secrets.token_hex(8)}"
        parents = dict.fromkeys(_V1_CONTROLLERS, _v2_parent()) if self._is_v2 else _v1_parents()
        self._folders = {controller: parent / name for controller, parent in parents.items()}
        with ExitStack() as cleanup:
            for folder in set(self._folders.values()):
                cleanup.callback(CleanupTask("cgroup", str(folder)).do)
                folder.mkdir()
            self._set_limits(limits)
            meters = (
                ("cpu.stat", "memory.current", "memory.events", "pids.events")
                if self._is_v2
                else ("cpuacct.usage", "memory.max_usage_in_bytes", "memory.oom_control", "pids.events")
            )
            # The meters are kept open, since they are read after every call and an open file is many times quicker.
            self._meters = [cleanup.enter_context(self._file(name).open("rb", buffering=0)) for name in meters]
            self._cleanup = cleanup.pop_all()

    def joining(self, command: list[str]) -> list[str]:
        """Return `command`, wrapped in a shell script that first joins this cgroup.

        The child could join in a `preexec_fn` instead, but that is not safe beside gRPC's threads.
        """
        # Moving one thread through `tasks` avoids a system-wide lock that costs milliseconds.
        doors = [str(folder / ("cgroup.procs" if self._is_v2 else "tasks")) for folder in set(self._folders.values())]
        script = 'while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done; shift; exec "$@"'
        return ["/bin/sh", "-c", script, "sh", *doors, "--", *command]

    def usage(self) -> Usage:
        return usage_from([os.pread(meter.fileno(), 1024, 0) for meter in self._meters], self._limits)

    def remove(self) -> None:
        """Remove the cgroup, and kill any process that is still in it."""
        self._cleanup.close()

    def _file(self, name: str) -> Path:
        return self._folders[name.partition(".")[0]] / name

    def _set_limits(self, limits: Limits) -> None:
        memory = limits.memory_mb * MB
        required: dict[str, int] = {"pids.max": limits.processes}
        # A kernel may lack swap accounting or CPU quotas. The clock charges for every core all the same.
        optional: dict[str, int | str]
        if self._is_v2:
            required["memory.max"] = memory
            optional = {"memory.swap.max": 0, "cpu.max": f"{_PERIOD_MICROSECONDS} {_PERIOD_MICROSECONDS}"}
        else:
            required["memory.limit_in_bytes"] = memory
            optional = {"memory.memsw.limit_in_bytes": memory, "cpu.cfs_quota_us": _PERIOD_MICROSECONDS}
        for name, value in (required | optional).items():
            if name in required or self._file(name).exists():
                self._file(name).write_text(str(value))


def usage_from(meters: list[bytes], limits: Limits) -> Usage:
    """Return the usage that a cgroup's files show, in either version.

    `meters` are the contents of the files for CPU time, memory, memory events and process events, in that order.
    """
    cpu, memory, memory_events, pids_events = (text.split() for text in meters)
    seconds = int(cpu[0]) / 1e9 if len(cpu) == 1 else _entry(cpu, b"usage_usec") / 1e6
    if _entry(memory_events, b"oom_kill"):
        # A kill is counted whether the cgroup or the whole machine ran out. To tell which, version 2 counts the times
        # that the cgroup reached its own limit. Version 1 gives only the peak, which is compared with the limit.
        was_nearly_full = int(memory[0]) > _NEARLY_FULL * limits.memory_mb * MB
        is_own = _entry(memory_events, b"oom") if b"oom" in memory_events else was_nearly_full
        return Usage(seconds, int(memory[0]), "memory" if is_own else "host memory")
    return Usage(seconds, int(memory[0]), "processes" if _entry(pids_events, b"max") else None)


def memory_headroom() -> Iterator[int]:
    """Yield the bytes left under each memory limit on this process's cgroup and its parents.

    Cached files count as free.
    """
    for folder, is_v2 in _enclosing("memory"):
        files = ("memory.max", "memory.current") if is_v2 else ("memory.limit_in_bytes", "memory.usage_in_bytes")
        # Version 2 has "max" for no limit.
        with suppress(OSError, ValueError):
            limit, used = (int((folder / name).read_text()) for name in files)
            cached = b"inactive_file" if is_v2 else b"total_inactive_file"
            yield limit - used + _entry((folder / "memory.stat").read_bytes().split(), cached)


def cpu_quotas() -> Iterator[float]:
    """Yield each CPU quota, in cores, on this process's cgroup and its parents."""
    for folder, is_v2 in _enclosing("cpu"):
        files = ("cpu.max",) if is_v2 else ("cpu.cfs_quota_us", "cpu.cfs_period_us")
        with suppress(OSError, ValueError):
            quota, period = (int(word) for name in files for word in (folder / name).read_text().split())
            if quota > 0:
                yield quota / period


def _enclosing(controller: str) -> Iterator[tuple[Path, bool]]:
    """Yield the folders of this process's cgroup and its parents, each with whether it is of version 2."""
    with suppress(OSError):
        own = _own_cgroups()
        top = _ROOT / controller if controller in own else _ROOT
        path = Path(own.get(controller, own.get("", "")))
        yield from ((top / each, controller not in own) for each in (path, *path.parents))


def _entry(words: list[bytes], key: bytes) -> int:
    """Return the number that follows `key` among the words of a cgroup's file."""
    return int(words[words.index(key) + 1])


def _own_cgroups() -> dict[str, str]:
    """Return the path of this process's cgroup under each controller. The key for version 2 is the empty string."""
    lines = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return {controller: path.lstrip("/") for _, controllers, path in lines for controller in controllers.split(",")}


@cache
def _v1_parents() -> dict[str, Path]:
    own = _own_cgroups()
    if missing := [controller for controller in _V1_CONTROLLERS if controller not in own]:
        raise OSError(f"the kernel offers no {missing[0]} cgroup")
    return {controller: (_ROOT / controller / own[controller]).resolve() for controller in _V1_CONTROLLERS}


@cache
def _v2_parent() -> Path:
    """Return a cgroup under which this user may make cgroups with limits, or raise `OSError`.

    That is the nearest cgroup around this process that passes limits down and is writable.
    """
    own = _ROOT / _own_cgroups()[""]
    for folder in (own, *own.parents):
        control = folder / "cgroup.subtree_control"
        if os.access(control, os.W_OK) and {"memory", "pids"} <= set(control.read_text().split()):
            return folder
    offered = {"memory", "pids", "cpu"} & set((own / "cgroup.controllers").read_text().split())
    if {"memory", "pids"} <= offered and os.access(own / "cgroup.subtree_control", os.W_OK):
        # This cgroup is delegated, as to a systemd service. A cgroup that passes limits down may hold no process of its
        # own, so its processes are first moved into a child.
        (own / "arena").mkdir(exist_ok=True)
        for pid in (own / "cgroup.procs").read_text().split():
            with suppress(ProcessLookupError):
                (own / "arena/cgroup.procs").write_text(pid)
        (own / "cgroup.subtree_control").write_text(" ".join(f"+{controller}" for controller in offered))
        return own
    raise OSError("no cgroup with the memory and pids controllers is delegated to this user")


@cache
def cgroup_problem() -> str | None:
    """Return why cgroups cannot be used on this machine, or None if they can."""
    try:
        Cgroup(Limits()).remove()
    except OSError as error:
        return str(error)
    return None
