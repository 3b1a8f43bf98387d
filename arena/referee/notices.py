"""What the person at the keyboard is told while a bot is still misbehaving, and not minutes later."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from arena.bots.failures import BotFailure
from arena.referee.live_deal import LiveDeal


class Notice(NamedTuple):
    """A sentence about an entry. Only the first on each topic is worth showing."""

    entry: str
    topic: Literal["overdue", "fault", "retired"]
    text: str


Notify = Callable[[Notice], None]


def first_only(notify: Notify) -> Notify:
    """`notify`, for each entry's first notice on each topic."""
    told: set[tuple[str, str]] = set()

    def notify_once(notice: Notice) -> None:
        if (notice.entry, notice.topic) not in told:
            told.add((notice.entry, notice.topic))
            notify(notice)

    return notify_once


class Notifier:
    """Puts one entry's troubles into words."""

    def __init__(self, entry: str, notify: Notify) -> None:
        self._entry, self._notify = entry, notify
        self._has_told_of_fault = False

    def fault(self, live: LiveDeal, failure: BotFailure) -> None:
        if not self._has_told_of_fault:
            self._has_told_of_fault = True
            self._tell("fault", f"has its first fault ({failure.kind}): it {failure.summary}")

    def overdue(self, most_seconds: float) -> None:
        self._tell("overdue", f"is slow to answer a batch of turns, for which it has about {most_seconds:,.0f} s")

    def retired(self) -> None:
        self._tell("retired", "has answered nothing, and is retired. The substitute plays on, and its deals are fined")

    def _tell(self, topic: Literal["overdue", "fault", "retired"], text: str) -> None:
        self._notify(Notice(self._entry, topic, f'Bot "{self._entry}" {text}.'))
