"""How much of the machine a running job is using. A worker measures that, and tells its runner."""

import time
from collections import deque
from typing import NamedTuple

from arena.sandbox import spent

READING_SECONDS = 0.25
_READINGS_OF_SLEEP = 6
"""A job is asleep once it has used next to no CPU time for this many readings."""
_WAKING_SHARE = 0.08
"""Of a core. Watching a bot that sleeps takes a few hundredths."""


class Effort(NamedTuple):
    """What a job has used so far."""

    seconds: float = 0
    """Its CPU time, with that of its bots, and the time for which it was asleep. Waiting for a core is not counted."""
    is_asleep: bool = False


class EffortMeter:
    """Measures the job that this process is doing. Read it every `READING_SECONDS`."""

    def __init__(self) -> None:
        self._readings = deque([(time.monotonic(), spent.cpu_seconds())], _READINGS_OF_SLEEP)
        self._seconds = 0.0

    def read(self) -> Effort:
        now, cpu = time.monotonic(), spent.cpu_seconds()
        (first, first_cpu), (last, last_cpu) = self._readings[0], self._readings[-1]
        is_asleep = len(self._readings) == _READINGS_OF_SLEEP and cpu - first_cpu < _WAKING_SHARE * (now - first)
        self._readings.append((now, cpu))
        self._seconds += now - last if is_asleep else cpu - last_cpu
        return Effort(self._seconds, is_asleep)
