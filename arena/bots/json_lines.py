"""The second transport: the same messages as protobuf JSON, one a line, on the bot's stdin and stdout."""

import os
import select
from typing import Any

from arena.bots.connection import Connection
from arena.bots.failures import BotFailure, FaultKind
from arena.bots.replies import read_line
from arena.protocol import MAX_REPLY_BYTES
from arena.protocol.json_form import request_line

_POLL_MILLISECONDS = 50


class JsonLinesConnection(Connection):
    """To a bot that reads and writes lines."""

    def __init__(self, stdin: int, stdout: int) -> None:
        self._stdin, self._stdout = stdin, stdout
        self._is_closed = False
        os.set_blocking(stdin, False)

    def call(self, method: str, request: bytes, decisions: int) -> Any:
        line = self._exchange(request_line(method, request))
        try:
            return read_line(method, line, decisions)
        except ValueError as error:
            raise _malformed(f"wrote a line that cannot be used: {str(error)[:200]}", line) from None

    def close(self) -> None:
        self._is_closed = True

    def _exchange(self, request: bytes) -> bytes:
        unsent, reply = memoryview(request), bytearray()
        poll = select.poll()
        poll.register(self._stdout, select.POLLIN)
        poll.register(self._stdin, select.POLLOUT)
        while not self._is_closed:
            ready = dict(poll.poll(_POLL_MILLISECONDS))
            try:
                if self._stdout in ready and not self._is_closed:
                    data = os.read(self._stdout, 65536)
                    if not data:
                        break
                    reply += data
                    if len(reply) > MAX_REPLY_BYTES:
                        raise _malformed("sent a reply that is too large", reply)
                    if b"\n" in data:
                        if unsent or reply.count(b"\n") > 1 or not reply.endswith(b"\n"):
                            raise _malformed("wrote a line that was not asked for", reply)
                        return bytes(reply)
                elif self._stdin in ready and not self._is_closed:
                    unsent = unsent[os.write(self._stdin, unsent) :]
                    if not unsent:
                        poll.unregister(self._stdin)
            except OSError:
                break
        raise BotFailure(FaultKind.CRASH, "closed its stdin or stdout")


def _malformed(summary: str, output: bytes | bytearray) -> BotFailure:
    evidence = (
        f"{output[:300].decode(errors='replace').rstrip()}\n(Stdout is for replies. Print anything else to stderr.)"
    )
    return BotFailure(FaultKind.MALFORMED, summary, evidence)
