"""This module is the host's end of relay/relay.c. It presents a container's stream as a socket, or as stdin and stdout.

The referee talks to a local socket as if that were the bot's. One thread copies what the referee writes to the
container's stdin. Another thread reads the container's output, which is framed twice: the engine's frames part stdout
from stderr, and within stdout the relay's frames part the bot's replies from meter readings and news of the bot's exit.
"""

import os
import secrets
import socket
import struct
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox.base import Process, Usage
from arena.sandbox.cgroups import usage_from
from arena.sandbox.cleanup import CleanupTask
from arena.sandbox.docker_engine import engine, engine_errors
from arena.sandbox.output import Output

_ENGINE_HEADER = struct.Struct(">B3xI")
_RELAY_HEADER = struct.Struct(">cI")
# These are the kinds of the relay's frames. Any other kind says that the container could not be set up.
_DATA, _USAGE, _LISTENING, _CLOSED, _EXITED = b"D", b"U", b"L", b"C", b"X"
_STDERR = 2
_KILLED = 137
_STOP_SECONDS = 2


class ContainerProcess(Process):
    """A container process is a bot that runs in a Docker container."""

    def __init__(self, name: str, uses_stdio: bool, limits: Limits, output: Output, cleanup: ExitStack) -> None:
        """Start the container called `name`. `stop` unwinds `cleanup`."""
        self._name, self._limits, self._output = name, limits, output
        self._usage = Usage(0, 0)
        self._status: int | None = None
        self._failure: HostError | None = None
        self._is_listening = self._is_killed = False
        self._peer: socket.socket | None = None
        """This is the local socket that stands in for the bot. The referee holds its other end."""
        self._listener: socket.socket | None = None

        attached = engine().attach_socket(name, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        self._stream: socket.socket = getattr(attached, "_sock", attached)
        self._stream.settimeout(None)
        cleanup.callback(self._stream.close)
        cleanup.callback(attached.close)
        if uses_stdio:
            self._peer, near = socket.socketpair()
            cleanup.enter_context(near)
            self.stdin, self.stdout = near.fileno(), os.dup(near.fileno())
            cleanup.callback(os.close, self.stdout)
        else:
            folder = Path("/tmp", f"arena-{secrets.token_hex(8)}")
            cleanup.callback(CleanupTask("folder", str(folder)).do)
            folder.mkdir(mode=0o700)
            self._listener = cleanup.enter_context(socket.socket(socket.AF_UNIX))
            self._listener.bind(str(folder / "bot.sock"))
            self._listener.listen(1)
            self._listener.settimeout(0.1)
        self._has_peer = threading.Event()
        self._sender = threading.Thread(target=self._send, daemon=True)
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._sender.start()
        self._receiver.start()
        self._cleanup = cleanup.pop_all()

    def address(self) -> str | None:
        return f"unix:{self._listener.getsockname()}" if self._listener and self._is_listening else None

    def usage(self) -> Usage:
        if self._failure:
            raise self._failure
        return self._usage

    def exit_status(self) -> int | None:
        return self._status

    def kill(self) -> None:
        self._is_killed = True
        # The end of its stdin makes the relay exit, and the container with it.
        _shut(self._stream, socket.SHUT_WR)
        _shut(self._peer)

    def stop(self) -> None:
        self.kill()
        self._receiver.join(_STOP_SECONDS)
        _shut(self._stream)
        self._sender.join()
        self._receiver.join()
        if self._peer:
            self._peer.close()
        self._cleanup.close()

    def _send(self) -> None:
        """Wait for the referee to connect, and then copy all that it writes to the container."""
        with suppress(OSError):
            while self._listener and not (self._peer or self._is_killed):
                with suppress(TimeoutError):
                    self._peer = self._listener.accept()[0]
            self._has_peer.set()
            while self._peer and not self._is_killed and (data := self._peer.recv(65536)):
                self._stream.sendall(data)
        self._has_peer.set()

    def _receive(self) -> None:
        """Start the container, and then read its stream to the end."""
        try:
            # The container is started in this thread, so that several containers can start at once.
            with engine_errors():
                engine().start(self._name)
        except HostError as error:
            self._failure, self._status = error, _KILLED
            _shut(self._peer)
            return
        frames = bytearray()
        with suppress(OSError, ValueError), self._stream.makefile("rb") as stream:
            while len(header := stream.read(_ENGINE_HEADER.size)) == _ENGINE_HEADER.size:
                channel, size = _ENGINE_HEADER.unpack(header)
                if channel == _STDERR:
                    self._output.write(stream.read(size))
                    continue
                frames += stream.read(size)
                while len(frames) >= _RELAY_HEADER.size:
                    kind, size = _RELAY_HEADER.unpack_from(frames)
                    if len(frames) < (end := _RELAY_HEADER.size + size):
                        break
                    self._heed(kind, bytes(frames[_RELAY_HEADER.size : end]))
                    del frames[:end]
        if self._status is None:
            self._explain_silence()
        _shut(self._peer)

    def _heed(self, kind: bytes, content: bytes) -> None:
        """Act on one frame from the relay."""
        if kind == _DATA:
            # A gRPC server may speak first, before the referee's connection has been accepted.
            self._has_peer.wait()
            with suppress(OSError):
                if self._peer and not self._is_killed:
                    self._peer.sendall(content)
        elif kind == _USAGE:
            self._usage = usage_from(content.split(b"\0")[:4], self._limits)
        elif kind == _LISTENING:
            self._is_listening = True
        elif kind == _CLOSED:
            _shut(self._peer)
        elif kind == _EXITED:
            self._status = content[0]
        else:
            self._failure = HostError(f"the container could not be set up: {content.decode(errors='replace')}")

    def _explain_silence(self) -> None:
        """Find out why the stream ended with no exit status from the relay.

        Unless the container was killed from here or ran out of memory, the failure is the host's and not the bot's.
        """
        try:
            if not self._is_killed:
                with engine_errors():
                    engine().wait(self._name, timeout=10)
                    if not engine().inspect_container(self._name)["State"]["OOMKilled"]:
                        raise HostError("a container was stopped from outside")
                self._usage = self._usage._replace(breach="memory")
        except HostError as error:
            self._failure = self._failure or error
        self._status = _KILLED


def _shut(end: socket.socket | None, how: int = socket.SHUT_RDWR) -> None:
    with suppress(OSError):
        if end:
            end.shutdown(how)
