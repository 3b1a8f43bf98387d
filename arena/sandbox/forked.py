"""This module starts the house bot by a fork, since it fills most seats and a new Python would take ten times as long.

A fork is only for the arena's own code, because the process is metered but not confined.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Pipe
from typing import Any

import psutil

from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox.base import Process, Program, Usage
from arena.sandbox.cleanup import CleanupTask, undisturbed
from arena.sandbox.local import drained_pipe
from arena.sandbox.meters import ProcessMeter
from arena.sandbox.output import Output

CAN_FORK = sys.platform == "linux"
_LONGEST_ANSWER = 100


class _ForkServer:
    """This class starts the program in `fork_server.py`, and sends it requests.

    When this process ends, the server kills itself and every copy that it has forked.
    """

    _current: "_ForkServer | None" = None

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "arena.sandbox.fork_server", str(theirs.fileno())],
                env=os.environ | {"PYTHONHASHSEED": "0"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        # A server that is killed cannot end its forked copies, so this task ends them.
        self._copies = CleanupTask("group", str(self._process.pid))

    @classmethod
    def running(cls) -> "_ForkServer":
        """Return this process's fork server, which is started if there is none or the last one has died."""
        if cls._current and cls._current._process.poll() is not None:
            cls._current._copies.do()
            cls._current = None
        cls._current = cls._current or cls()
        return cls._current

    def ask(self, *request: object, descriptors: Sequence[int] = ()) -> Any:
        """Send a `start`, `poll` or `stop` request, with any descriptors, and return the server's answer."""
        with self._lock:
            try:
                socket.send_fds(self._socket, [json.dumps(request).encode()], descriptors)
                return json.loads(self._socket.recv(_LONGEST_ANSWER))
            except (OSError, ValueError):
                self._copies.do()
                raise HostError("the process that starts the house bot has ended") from None


class ForkedProcess(Process):
    """A forked process is one start of a Python bot that the arena ships, in a copy of the fork server."""

    def __init__(self, program: Program, limits: Limits, output: Output) -> None:
        with undisturbed(), ExitStack() as cleanup:
            self._server = _ForkServer.running()
            self.channel, theirs = Pipe()
            with theirs, drained_pipe(output, cleanup) as pipe:
                start = ("start", str(program.folder), program.command[-1])
                pid = self._server.ask(*start, descriptors=[pipe, theirs.fileno()])
            cleanup.callback(self._server.ask, "stop", pid)
            self._process, self._meter = psutil.Process(pid), ProcessMeter(limits, pid)
            self._status: int | None = None
            self._cleanup = cleanup.pop_all()

    def address(self) -> None:
        """Return None, since the bot answers on `channel` and has no socket."""

    def usage(self) -> Usage:
        return self._meter.explained(self._meter.usage(), self._status)

    def exit_status(self) -> int | None:
        status: int | None = self._server.ask("poll", self._process.pid)
        self._status = status
        return status

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()

    def stop(self) -> None:
        self._cleanup.close()
