"""What a program prints, kept within a limit."""

import sys
import threading

from arena.text import for_terminal

TAIL_BYTES = 8 * 1024
_NOTICE_BYTES = 100


class Output:
    """Keeps the start and the end of the output of one process after another."""

    def __init__(self, limit: int, echo: str | None = None) -> None:
        """With `echo`, each line is also printed to stderr after that text."""
        self._echo = echo
        self._unfinished = b""
        self._head_limit = limit - TAIL_BYTES - _NOTICE_BYTES
        self._head = bytearray()
        self._tail = b""
        self._lock = threading.Lock()
        self.size = 0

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
        """The end of what was written after `size` was `since`."""
        with self._lock:
            return "\n".join(self._last(self.size - since).decode(errors="replace").rstrip().splitlines()[-count:])

    def kept(self) -> bytes:
        with self._lock:
            beyond = self.size - len(self._head)
            notice = f"\n[{beyond - TAIL_BYTES:,} bytes of output left out]\n" if beyond > TAIL_BYTES else ""
            return bytes(self._head) + notice.encode() + self._last(beyond)

    def _last(self, count: int) -> bytes:
        return self._tail[-count:] if count else b""
