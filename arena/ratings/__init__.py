"""From the chips won at each table to ratings with honest intervals. Pure."""

import threading
from importlib import import_module


def load_in_background() -> None:
    """The libraries would otherwise load between the last deal and the table."""
    threading.Thread(target=import_module, args=["scipy.special"]).start()
