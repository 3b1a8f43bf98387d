"""Reminders say what is going on during a long wait, on a terminal or in a log."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from arena.cli.options import say

_FIRST_SECONDS, _LONGEST_SECONDS = 4, 30


@contextmanager
def reminders(state: str | Callable[[], str]) -> Iterator[None]:
    """While the `with` block runs, print `state` after a few seconds, and then less and less often.

    `state` is a text, or a function that returns the current text. Nothing is printed while the text is empty.
    """
    first: float = click.FloatRange(0.01, 1e6)(os.environ.get("ARENA_REMIND_SECONDS", _FIRST_SECONDS))
    is_done, began = threading.Event(), time.monotonic()

    def remind() -> None:
        pause = first
        while not is_done.wait(pause):
            if text := state if isinstance(state, str) else state():
                say(f"[{time.monotonic() - began:.0f} s] {text}")
                pause = min(pause * 1.5, max(first, _LONGEST_SECONDS))

    thread = threading.Thread(target=remind, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_done.set()
        thread.join()
