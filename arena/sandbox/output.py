"""This module keeps what a program prints, within a limit."""

import sys
import threading

from arena.text import for_terminal

TAIL_BYTES = 8 * 1024
_NOTICE_BYTES = 100


class Output:
    """An output keeps the start and the end of what a bot prints, over one process after another."""

    def __init__(self, limit: int, echo: str | None = None) -> None:
        """Keep at most `limit` bytes. With `echo`, each line is also printed to stderr, with that text before it."""
        self._echo = echo
        self._unfinished = b""
        self._head_limit = limit - TAIL_BYTES - _NOTICE_BYTES
        self._head = bytearray()
        self._tail = b""
        self._lock = threading.Lock()
        self.size = 0
        """This counts all the bytes ever written, whether or not they are kept."""

    def write(self, data: bytes) -> None:
        with self._lock:
            self._head += data[: self._head_limit - len(self._head)]
            self._tail = (self._tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]
            self.size += len(data)
            if self._echo is not None:
                *lines, rest = (self._unfinished + data).split(b"\n")
                self._unfinished = rest[:TAIL_BYTES]
                text = "".join(f"{self._echo}{line.decode(errors='replace').rstrip()}\n" for line in lines)
                print(for_terminal(text), end="", file=sys.stderr, flush=True)

    def last_lines(self, since: int = 0, count: int = 20) -> str:
        """Return up to `count` lines from the end of what has been written since `size` had the value `since`."""
        with self._lock:
            return "\n".join(self._last(self.size - since).decode(errors="replace").rstrip().splitlines()[-count:])

    def kept(self) -> bytes:
        """Return the start and the end of the output, with a notice between them if anything was left out."""
        with self._lock:
            beyond = self.size - len(self._head)
            notice = f"\n[{beyond - TAIL_BYTES:,} bytes of output left out]\n" if beyond > TAIL_BYTES else ""
            return bytes(self._head) + notice.encode() + self._last(beyond)

    def _last(self, count: int) -> bytes:
        return self._tail[-count:] if count else b""
