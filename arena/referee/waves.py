"""A wave is the deals that are played side by side. This module chooses how many, so that a sitting ends on time.

Large waves make large batches, which quick bots need. But a wave cannot be given up once bots have seen its cards, and
nothing is known at first of how slow they are. So the first wave is small, and each later wave takes as many deals as
should fit in the time that is left, at the pace that each entry has shown. An entry's share may grow only so fast from
wave to wave, since a few deals are weak evidence. A sitting with no time limit goes straight from the first wave to the
largest.

Each wave is played to its end before the next is chosen, so an entry's pace is known wherever in a deal it thinks.
Paces are kept by entry, since a block may hold many matches, and its one slow bot may be in the last of them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Generic, TypeVar

from arena.limits import MAX_BATCH
from arena.referee.live_deal import NOBODY, LiveDeal
from arena.rules import PACK, SEATS

FIRST_WAVE = 4
"""The first wave has this many deals, and is played however slow the bots are.

This is therefore the size of the smallest block: the fewest boards to which a lack of time can cut a block. How many
boards a block is offered in the first place is another matter, with its own `MIN_BOARDS` in `tournament/backlog.py`.
"""
_GROWTH = 16
"""For each of an entry's deals that has lasted all 13 tricks, the entry may have this many deals in the next wave."""
_MOVES_PER_SEAT = 14
"""A seat makes about this many moves in a deal that is played out: 13 cards and a call."""
_MOST_WITH_STARTS = 2.5
"""A sitting's `seconds` are for play alone. Play and the bots' starts together may take this many times as long.

If the starts are too slow for that, the time for play is cut.
"""

T = TypeVar("T", bound=LiveDeal)


@dataclass
class _Pace:
    """A pace is what has been seen of one entry's speed in this sitting."""

    seconds: float = 0
    moves: int = 0
    deals: int = 0
    deals_played_out: int = 0

    @property
    def most_deals(self) -> int:
        """Return the most deals that the entry may have in the next wave.

        A deal that ended early counts for less, since it says little of how long other deals will take.
        """
        return max(FIRST_WAVE, self.deals, _GROWTH * self.deals_played_out)


class Waves(Generic[T]):
    """This hands out deals in order, a wave at a time, until the deals or the `seconds` run out."""

    def __init__(self, live_deals: Iterable[T], entries: int, seconds: float | None) -> None:
        self._live_deals, self._seconds = iter(live_deals), seconds
        # A wave's turns are shared among the entries, and each should have a full batch.
        self._largest = MAX_BATCH * entries
        self._held_back: list[T] = []
        self._paces: defaultdict[str, _Pace] = defaultdict(_Pace)
        self._last: list[T] = []

    def timed(self, name: str, moves: int, seconds: float) -> None:
        """Note that an entry has taken this long over that many moves."""
        pace = self._paces[name]
        pace.moves += moves
        pace.seconds += seconds

    def next(self, playing_seconds: float, starting_seconds: float) -> list[T]:
        """Return the next wave, which is empty once the deals or the time have run out.

        The arguments are the time that the sitting has so far spent on playing, and on starting bots.
        """
        if not self._last:
            self._last = list(islice(self._live_deals, FIRST_WAVE))
        elif self._seconds is None:
            self._last = list(islice(self._live_deals, self._largest))
        else:
            self._count(self._last)
            seconds = min(self._seconds, _MOST_WITH_STARTS * self._seconds - starting_seconds)
            untimed_seconds = self._seconds / FIRST_WAVE / len(SEATS)
            self._last = self._fitting(seconds - playing_seconds, untimed_seconds)
        return self._last

    def _count(self, ended: Sequence[LiveDeal]) -> None:
        played_out = deals_of_each([live for live in ended if len(live.deal.played_ids) == len(PACK)])
        for name, count in deals_of_each(ended).items():
            self._paces[name].deals += count
            self._paces[name].deals_played_out += played_out[name]

    def _fitting(self, seconds: float, untimed_seconds: float) -> list[T]:
        """Take the deals that fit in `seconds`.

        An entry that has not moved is taken to need `untimed_seconds` a deal.
        """
        paces = self._paces.items()
        costs = {name: _MOVES_PER_SEAT * pace.seconds / pace.moves for name, pace in paces if pace.moves} | {NOBODY: 0}
        room = {name: pace.most_deals for name, pace in paces} | {NOBODY: len(SEATS) * self._largest}
        wave: list[T] = []
        live_deals, self._held_back = chain(self._held_back, self._live_deals), []
        for live in islice(live_deals, self._largest):
            for name in live.seated:
                seconds -= costs.get(name, untimed_seconds)
                room[name] = room.get(name, FIRST_WAVE) - 1
            if seconds <= 0 or any(room[name] < 0 for name in live.seated):
                self._held_back = [live]
                break
            wave.append(live)
        return wave


def deals_of_each(live_deals: Sequence[LiveDeal]) -> Counter[str]:
    """Count, for each entry, the deals among these in which it sits."""
    deals = Counter(chain.from_iterable([live.seated for live in live_deals]))
    del deals[NOBODY]
    return deals
