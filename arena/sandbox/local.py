"""This module has what the back ends `bubblewrap` and `none` share, since both start a child process."""

import os
import stat
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arena.errors import HostError
from arena.sandbox.base import Process
from arena.sandbox.cleanup import CleanupTask
from arena.sandbox.output import Output
from arena.system import system

_OUTPUT_GRACE_SECONDS = 1


class LocalProcess(Process):
    """A local process is a bot that runs as a child of this process."""

    def __init__(self, cleanup: ExitStack) -> None:
        """`cleanup` collects all that must be undone, and `stop` unwinds it."""
        self._cleanup = cleanup

    def _spawn(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        output: Output,
        uses_stdio: bool,
        folder: Path | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        with drained_pipe(output, self._cleanup) as writing:
            try:
                self._child = system.start_group(
                    command,
                    env=environment,
                    cwd=folder,
                    stdin=subprocess.PIPE if uses_stdio else subprocess.DEVNULL,
                    stdout=subprocess.PIPE if uses_stdio else writing,
                    stderr=writing,
                    bufsize=0,
                    pass_fds=pass_fds,
                )
            except OSError as error:
                raise HostError(f"cannot start {command[0]}: {error.strerror}") from None
        self._cleanup.enter_context(self._child)
        self._cleanup.callback(CleanupTask("group", str(self._child.pid)).do)
        if self._child.stdin and self._child.stdout:
            self.stdin, self.stdout = self._child.stdin.fileno(), self._child.stdout.fileno()
            system.open_to_all(self.stdin)
            system.open_to_all(self.stdout)

    def exit_status(self) -> int | None:
        status = self._child.poll()
        return 128 - status if status and status < 0 else status

    def kill(self) -> None:
        system.kill_group(self._child.pid)

    def stop(self) -> None:
        self.kill()
        self._cleanup.close()


@contextmanager
def drained_pipe(output: Output, cleanup: ExitStack) -> Iterator[int]:
    """Yield a pipe's writing end, to hand to a program. A thread copies what the program writes there to `output`.

    Unwinding `cleanup` waits briefly for that thread to read the last of the output.
    """
    reading, writing = os.pipe()
    system.open_to_all(writing)
    drain = threading.Thread(target=_drain, args=(reading, output), daemon=True)
    drain.start()
    # Without a sandbox, a child that has run away may hold the pipe open.
    cleanup.callback(drain.join, _OUTPUT_GRACE_SECONDS)
    try:
        yield writing
    finally:
        os.close(writing)


def _drain(pipe: int, output: Output) -> None:
    while data := os.read(pipe, 65536):
        output.write(data)
    os.close(pipe)


def pin_socket(path: str, cleanup: ExitStack) -> str | None:
    """Return an address that stays with the socket now at `path`, or None if there is no socket there.

    A bot controls that path, and could otherwise lead the referee to some other socket. So links are never followed,
    and whatever is later put at the path makes no difference.
    """
    try:
        descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return None
    if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        return None
    cleanup.callback(os.close, descriptor)
    return f"unix:/proc/self/fd/{descriptor}"
