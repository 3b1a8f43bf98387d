"""From the chips won at each table to ratings with honest intervals. Pure."""

import threading
from importlib import import_module


def load_in_background() -> None:
    """scipy loads its parts at their first use, which would otherwise come between the last deal and the table."""
    threading.Thread(target=lambda: [import_module(f"scipy.{part}") for part in ("special", "sparse.csgraph")]).start()
