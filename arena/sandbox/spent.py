"""The CPU time that this process has spent, with that of the bots and builds that it has metered.

The operating system cannot say: a bot may be in a container, and is then no child of this process.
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
    return time.process_time() + _metered_seconds
