"""This module is the transport for bots without gRPC: the same messages as JSON, one a line, on stdin and stdout."""

from contextlib import suppress
from typing import Any

from arena.bots.connection import Connection
from arena.bots.failures import BotFailure, FaultKind
from arena.bots.replies import read_line
from arena.protocol import MAX_REPLY_BYTES
from arena.protocol.json_form import request_line
from arena.system import system


class JsonLinesConnection(Connection):
    """This connection is to a bot that reads each request as a line of JSON, and writes one line in reply."""

    def __init__(self, stdin: int, stdout: int) -> None:
        self._stdin, self._stdout = stdin, stdout
        self._is_closed = False

    def call(self, method: str, request: bytes, decisions: int) -> Any:
        line = self._exchange(request_line(method, request))
        try:
            return read_line(method, line, decisions)
        except ValueError as error:
            raise _malformed(f"wrote a line that cannot be used: {str(error)[:200]}", line) from None

    def close(self) -> None:
        self._is_closed = True

    def _exchange(self, request: bytes) -> bytes:
        """Send one line and return the one line that the bot writes back. Raises `BotFailure`."""
        reply = bytearray()
        with suppress(OSError):
            for data, is_sent in system.exchange(self._stdin, self._stdout, request, lambda: self._is_closed):
                reply += data
                if len(reply) > MAX_REPLY_BYTES:
                    raise _malformed("sent a reply that is too large", reply)
                if b"\n" in data:
                    if not is_sent or reply.count(b"\n") > 1 or not reply.endswith(b"\n"):
                        raise _malformed("wrote a line that was not asked for", reply)
                    return bytes(reply)
        raise BotFailure(FaultKind.CRASH, "closed its stdin or stdout")


def _malformed(summary: str, output: bytes | bytearray) -> BotFailure:
    evidence = (
        f"{output[:300].decode(errors='replace').rstrip()}\n(Stdout is for replies. Print anything else to stderr.)"
    )
    return BotFailure(FaultKind.MALFORMED, summary, evidence)
