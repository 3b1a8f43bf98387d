"""The line in which requests wait to have their files opened.

`run_capped` opens only a few files at once, and a request that waits for it holds one of its web worker's threads. So
each worker has threads to spare for a line of a fixed length, in which a sender has one place at most. A request that
finds no place waits only while sound files keep being opened. A rush of ordinary uploads is therefore all taken, while
a burst of costly files is turned away and leaves the other threads to the pages.
"""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from arena.sandbox.host import cores
from arena.site.refusal import Refused

WEB_WORKERS = min(max(2, cores()), 8)
PLACES = 24 // WEB_WORKERS
"""In each worker's line. Every thread keeps a connection to the database, so the whole site's number is fixed."""
_PATIENCE_SECONDS = 2


class Line:
    """The senders whose files one web worker is opening, or is about to."""

    def __init__(self, places: int, patience_seconds: float) -> None:
        self._places, self._patience_seconds = places, patience_seconds
        self._senders: set[Hashable] = set()
        self._changed = threading.Condition()
        self._moved_at = 0.0
        """When a file was last opened without an error, or a request last found the line empty."""

    @contextmanager
    def place_for(self, sender: Hashable) -> Iterator[None]:
        """Hold a place while the block opens a file, or raise `Refused`."""
        arrived_at = time.monotonic()
        with self._changed:
            if not self._senders:
                self._moved_at = arrived_at
            while sender in self._senders or len(self._senders) >= self._places:
                # Others' progress is no reason to wait longer behind a file of one's own.
                since = arrived_at if sender in self._senders else self._moved_at
                if not self._changed.wait(since + self._patience_seconds - time.monotonic()):
                    text = "The site is busy opening other files, so yours was not taken. Send it again in a minute."
                    raise Refused(text, HTTPStatus.SERVICE_UNAVAILABLE)
            self._senders.add(sender)
        try:
            yield
            self._moved_at = time.monotonic()
        finally:
            with self._changed:
                self._senders.remove(sender)
                self._changed.notify_all()


LINE = Line(PLACES, _PATIENCE_SECONDS)
