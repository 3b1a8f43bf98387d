"""The watchdog is a thread that looks in on the bots while the referee waits for one of them."""

import threading
from collections.abc import Callable
from random import SystemRandom
from typing import Self

from arena.sandbox.host import LoadMeter, Tick

_TICK_SECONDS = 0.05
_IDLE_VISITS = 8
"""At most this many idle bots are visited in each tick.

In a large block most bots are waiting, and to look at them all would take much of a core.
"""

Check = Callable[[Tick], None]
"""A check looks at one process. It is given a tick, which says how much time the process has had."""


class Watchdog:
    """A watchdog calls its `checks` about twenty times a second: all that are `busy`, and a sample of the rest."""

    def __init__(self) -> None:
        self.checks: set[Check] = set()
        self.busy: set[Check] = set()
        self._is_done = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done.set()
        self._thread.join()

    def _run(self) -> None:
        rng, load = SystemRandom(), LoadMeter()
        # The intervals are uneven, so that a bot cannot time its sleep or its load to fall between visits.
        while not self._is_done.wait(_TICK_SECONDS * rng.uniform(0.5, 1.5)):
            tick, busy = load.tick(), self.busy.copy()
            idle = list(self.checks.copy() - busy)
            for check in (*busy, *rng.sample(idle, min(len(idle), _IDLE_VISITS))):
                check(tick)
