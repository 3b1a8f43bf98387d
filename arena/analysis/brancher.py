"""Playing branches and waiting for them, as a review and a tuning both do."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import TypeVar

from arena.execution.field import Field
from arena.referee.boards import board_key
from arena.referee.branches import Branch, Branched
from arena.referee.live_deal import Board
from arena.referee.records import FirstFault
from arena.rules import SEATS
from arena.tournament.formats.branches import Branches
from arena.tournament.options import Observer
from arena.tournament.preparing import Prepared, coordinator_for

T = TypeVar("T")

_FIRST_ROUND, _GROWTH, _LARGEST_ROUND = 32, 16, 20_000


class Brancher:
    """A Brancher plays branches on the workers, and tells the observer how many it has played in all."""

    def __init__(self, ready: Prepared, observer: Observer) -> None:
        self._ready, self._observer = ready, observer
        self._coordinator = coordinator_for(ready.runner, observer)
        self._whole: set[str] = set()
        """These entries cannot join a deal in the middle, so they are asked for every turn, which is slower."""
        self.deals = 0
        self.first_faults: dict[str, FirstFault] = {}
        """This holds each failing entry's first fault, from the latest call of `play` in which the entry failed."""

    def play(self, branches: Sequence[Branch], field: Field | None = None) -> list[Branched]:
        """Play the branches, and return their results in order. `field` may put other bots under the entries' names."""
        whole = set(self._whole)
        source = Branches(branches, field or self._ready.field, self._ready.capacity, whole)
        self._coordinator.play_out(
            source, lambda under_way: self._observer.progress(self.deals + len(source.played) + under_way)
        )
        if source.failure:
            raise source.failure
        self.deals += len(branches)
        self.first_faults |= source.first_faults
        # The play has added to `whole` any entry that proved to need whole deals, which a fault can cause. With a
        # `field`, a fault may be due to the one setting on trial, so it must not slow the settings that follow.
        self._whole |= whole - source.first_faults.keys() if field else whole
        return [source.played[index] for index in range(len(branches))]

    def record(self, branches: Sequence[Branch]) -> list[Branch]:
        """Play whole deals, and return each with its record filled in, so that further branches can be made from it."""
        played = self.play(branches)
        return [branch._replace(record=each.record) for branch, each in zip(branches, played, strict=True)]


def fresh_deals(seed: str, name: str, tables: Sequence[tuple[str, ...]]) -> Iterator[Branch]:
    """Yield unplayed deals without end, each on a new board, for the entry `name`.

    Each of the `tables` is `name` and three opponents. One table plays 16 deals in a row, in which `name` has each of
    the four seats with each of the four dealers. Then the next table plays.
    """
    for number in count():
        table, seat = tables[number // 16 % len(tables)], number // 4 % 4
        seated = tuple(table[(each + table.index(name) - seat) % 4] for each in SEATS)
        yield Branch.whole(Board(0, number, board_key(seed, 0, number), seated), seat)


def in_rounds(items: Iterable[T], seconds: float | None) -> Iterator[list[T]]:
    """Yield the items in lists, called rounds, and stop when the caller's work on them has used about `seconds`.

    The first round is small. The caller is timed over each round, and the next round has as many items as should fit in
    the time left, up to a limit on growth. If `seconds` is None, all the items are yielded, in rounds of the largest
    size.
    """
    waiting, size, done = iter(items), _FIRST_ROUND if seconds else _LARGEST_ROUND, 0
    deadline = time.monotonic() + (seconds or 0)
    # A round starts every bot many times, so a round that would add little is not worth its cost.
    while size > done // 8 and (batch := list(islice(waiting, size))):
        began = time.monotonic()
        yield batch
        if seconds:
            now, done = time.monotonic(), min(done + len(batch), _LARGEST_ROUND)
            size = min(int(size * (deadline - now) / max(now - began, 1e-3)), size * _GROWTH, _LARGEST_ROUND)
