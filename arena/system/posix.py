"""Linux and macOS."""

import fcntl
import os
import resource
import select
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    import psutil

IS_UNIX = True
"""Whether there is a shell for the runtimes' scripts, and what sandboxes and a site need."""
SCRATCH = Path("/tmp")
"""Not $TMPDIR, which can be too long for a socket's path."""
DETACHED: Mapping[str, Any] = {"start_new_session": True}
"""Options for `Popen` that keep Ctrl-C, and a terminal that closes, from the child."""
PYTHON_NAMES = ("python", "python3")
_POLL_MILLISECONDS = 50


def set_up_terminal() -> None:
    """Make what is printed the same bytes on every system."""


def command_line(*words: object) -> str:
    """For a person to paste into their shell."""
    return shlex.join(map(str, words))


def file_name(name: str) -> str:
    """The nearest that a file may be called. It is in UTF-8, even where the locale cannot spell it."""
    return os.fsdecode(name.encode(errors="surrogateescape"))


def is_file_name(name: str) -> bool:
    """Whether something without a slash names one ordinary file."""
    return True


@contextmanager
def locked(path: Path, wait: bool) -> Iterator[None]:
    """Hold a folder or a file, until this process ends at the latest. Unless it waits, it raises `BlockingIOError`."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def start_group(command: Sequence[str], **options: Any) -> "subprocess.Popen[Any]":
    """A detached child that `kill_group` can end, with all that it starts."""
    return subprocess.Popen(command, **DETACHED, **options)


def kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def cap_this_process(more_bytes: int, cpu_seconds: int) -> None:
    """Have this process get a `MemoryError` if it takes that much more memory, and end once it has used that time."""
    import psutil

    caps = {
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + more_bytes,
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_CORE: 0,
    }
    for kind, cap in caps.items():
        # This fails if the host has set a lower limit, which then stands, or if an older macOS has no such limit.
        with suppress(ValueError):
            resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))


def cpu_seconds(process: "psutil.Process") -> tuple[float, float]:
    """Its own, and those of its children that have ended, which only Linux counts."""
    times = process.cpu_times()
    return times.user + times.system, times.children_user + times.children_system


def start_linked(command: Sequence[str], link: "Connection[Any, Any]") -> "subprocess.Popen[bytes]":
    """A detached child whose last argument is for `open_link`."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        [*command, str(link.fileno())], stdin=quiet, stdout=quiet, pass_fds=[link.fileno()], **DETACHED
    )


def open_link(argument: str) -> "Connection[Any, Any]":
    from multiprocessing.connection import Connection

    return Connection(int(argument))


def findable(command: Sequence[str], folder: Path, search_path: str) -> list[str]:
    """The command, made to exit with 127 if its program is missing. That is then its own failure, as in a sandbox."""
    return ["/usr/bin/env", *command]


def offer_own_python(folder: Path) -> None:
    """Have `PYTHON_NAMES` mean this interpreter, for a command that has the folder on its path."""
    for name in PYTHON_NAMES:
        (folder / name).write_text(f'#!/bin/sh\nexec {command_line(sys.executable)} "$@"\n', "utf-8")
        (folder / name).chmod(0o755)


def new_address(folder: Path) -> str:
    """For a bot to serve on. The folder is private."""
    return f"unix:{folder / 'bot.sock'}"


def is_served(address: str) -> bool:
    socket = Path(address.removeprefix("unix:"))
    return socket.is_socket() and not socket.is_symlink()


def exchange(stdin: int, stdout: int, request: bytes, is_closed: Callable[[], bool]) -> Iterator[tuple[bytes, bool]]:
    """Write to one pipe while reading another, until that ends. Yields what is read, and whether all was written."""
    os.set_blocking(stdin, False)
    unsent, poll = memoryview(request), select.poll()
    poll.register(stdout, select.POLLIN)
    poll.register(stdin, select.POLLOUT)
    while not is_closed():
        ready = dict(poll.poll(_POLL_MILLISECONDS))
        if stdout in ready and not is_closed():
            if not (data := os.read(stdout, 65536)):
                return
            yield data, not unsent
        elif stdin in ready and not is_closed() and not (unsent := unsent[os.write(stdin, unsent) :]):
            poll.unregister(stdin)


def open_to_all(pipe: int) -> None:
    """Lets a program that runs as another user open /dev/stderr and the like."""
    with suppress(OSError):
        os.fchmod(pipe, 0o666)
