"""This module totals the CPU time of this process and of the bots and builds that it has metered.

The operating system cannot give that total, since a bot in a container is no child of this process.
"""

import threading
import time

_lock = threading.Lock()
_metered_seconds = 0.0


def add(seconds: float) -> None:
    """Count what a bot or a build has used since its meter was last read."""
    global _metered_seconds
    with _lock:
        _metered_seconds += seconds


def cpu_seconds() -> float:
    """Return the CPU time of this process, plus all that has been counted with `add`."""
    return time.process_time() + _metered_seconds
