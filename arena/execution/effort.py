"""Measuring how much of the machine a running job uses. A worker measures this, and tells its runner."""

import time
from collections import deque
from typing import NamedTuple

from arena.sandbox import spent

READING_SECONDS = 0.25
_READINGS_OF_SLEEP = 6
"""A job is asleep once it has used next to no CPU time for this many readings."""
_WAKING_SHARE = 0.08
"""A job that uses this share of a core is awake. Watching a bot that sleeps takes a few hundredths."""


class Effort(NamedTuple):
    """An Effort is what a job has used so far."""

    seconds: float = 0
    """This is the CPU time of the job and its bots, plus the time spent asleep. Waiting for a core is not counted."""
    is_asleep: bool = False


class EffortMeter:
    """An EffortMeter measures the job that this process is doing. It must be read every `READING_SECONDS`."""

    def __init__(self) -> None:
        self._readings = deque([(time.monotonic(), spent.cpu_seconds())], _READINGS_OF_SLEEP)
        self._seconds = 0.0

    def read(self) -> Effort:
        """Take a reading, and return the job's effort so far."""
        now, cpu = time.monotonic(), spent.cpu_seconds()
        (first, first_cpu), (last, last_cpu) = self._readings[0], self._readings[-1]
        is_asleep = len(self._readings) == _READINGS_OF_SLEEP and cpu - first_cpu < _WAKING_SHARE * (now - first)
        self._readings.append((now, cpu))
        self._seconds += now - last if is_asleep else cpu - last_cpu
        return Effort(self._seconds, is_asleep)
