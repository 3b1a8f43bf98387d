"""Notices tell the person at the keyboard of a bot's troubles as they happen, and not minutes later."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from arena.bots.failures import BotFailure
from arena.referee.live_deal import LiveDeal


class Notice(NamedTuple):
    """A notice is a sentence about an entry. Only an entry's first notice on each topic is worth showing."""

    entry: str
    topic: Literal["overdue", "fault", "retired"]
    text: str


Notify = Callable[[Notice], None]


def first_only(notify: Notify) -> Notify:
    """Wrap `notify` so that it hears only each entry's first notice on each topic."""
    told: set[tuple[str, str]] = set()

    def notify_once(notice: Notice) -> None:
        if (notice.entry, notice.topic) not in told:
            told.add((notice.entry, notice.topic))
            notify(notice)

    return notify_once


class Notifier:
    """A notifier puts one entry's troubles into words."""

    def __init__(self, entry: str, notify: Notify) -> None:
        self._entry, self._notify = entry, notify
        self._has_told_of_fault = False

    def fault(self, live: LiveDeal, failure: BotFailure) -> None:
        """Tell of a fault, if it is the entry's first."""
        if not self._has_told_of_fault:
            self._has_told_of_fault = True
            self._tell("fault", f"has its first fault ({failure.kind}): it {failure.summary}")

    def overdue(self, most_seconds: float) -> None:
        """Tell that the entry is slow to answer a batch, for which it may take up to `most_seconds`."""
        self._tell("overdue", f"is slow to answer a batch of turns, for which it has about {most_seconds:,.0f} s")

    def retired(self) -> None:
        """Tell that the entry has been retired without answering a turn."""
        self._tell("retired", "has answered nothing, and is retired. The substitute plays on, and its deals are fined")

    def _tell(self, topic: Literal["overdue", "fault", "retired"], text: str) -> None:
        self._notify(Notice(self._entry, topic, f'Bot "{self._entry}" {text}.'))
