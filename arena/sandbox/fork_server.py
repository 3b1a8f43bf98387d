"""This program imports the SDK once, and then forks a fresh copy of itself for each start of the house bot.

The server itself never runs a bot's code or meets a board, so each copy is as clean as a new Python. `forked.py` starts
the server and sends it requests.
"""

import gc
import json
import os
import runpy
import signal
import socket
import sys
import traceback
from multiprocessing.connection import Connection
from typing import NoReturn

from arena.sdk import Bot
from arena.sdk.server import serve_hook
from arena.sdk.service import Service

_LONGEST_MESSAGE = 16_384


def _become(folder: str, script: str, output: int, channel: int) -> NoReturn:
    """Turn this forked copy into a bot, which prints to the descriptor `output` and answers on `channel`."""

    def serve(bot: Bot) -> NoReturn:
        """Answer the same messages as over gRPC, each sent after its method's name, at a tenth of the cost a call."""
        referee, methods = Connection(channel), Service(bot).methods
        while True:
            method, _, request = referee.recv_bytes().partition(b" ")
            referee.send_bytes(methods[method.decode()](request))

    try:
        os.dup2(output, sys.stdout.fileno())
        os.dup2(output, sys.stderr.fileno())
        os.chdir(folder)
        sys.path.insert(0, folder)
        sys.dont_write_bytecode = True
        with serve_hook(serve):
            runpy.run_path(script, run_name="__main__")
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _status(pid: int, options: int) -> int | None:
    """Return a child's exit status as a shell gives it, or None if the child is still running."""
    if not (ending := os.waitid(os.P_PID, pid, os.WEXITED | options)):
        return None
    return ending.si_status + (0 if ending.si_code == os.CLD_EXITED else 128)


def _serve(parent: socket.socket) -> None:
    """Answer the parent's requests until the parent closes its socket."""
    gc.freeze()
    gc.set_threshold(10_000)
    while (received := socket.recv_fds(parent, _LONGEST_MESSAGE, 2))[0]:
        answer: int | None
        match json.loads(received[0]):
            case ["start", folder, script]:
                if not (answer := os.fork()):
                    parent.close()
                    _become(folder, script, *received[1])
                for descriptor in received[1]:
                    os.close(descriptor)
            case ["poll", pid]:
                # A copy is not reaped until it is stopped, so that its process id cannot go to another process.
                answer = _status(pid, os.WNOHANG | os.WNOWAIT)
            case ["stop", pid]:
                os.kill(pid, signal.SIGKILL)
                answer = _status(pid, 0)
        parent.send(json.dumps(answer).encode())


if __name__ == "__main__":
    try:
        _serve(socket.socket(fileno=int(sys.argv[1])))
    finally:
        os.killpg(0, signal.SIGKILL)
