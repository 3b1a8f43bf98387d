"""One process for each entry, playing many tables trick by trick. No board may come twice in one sitting."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import TypeVar

from arena.limits import MAX_BATCH
from arena.referee.player import Player, Seating
from arena.referee.table import NOBODY, Table
from arena.referee.trial import STARTS_AT_ONCE
from arena.rules import SEATS, Phase, Rules

_FIRST_WAVE = 8
_WAVE_GROWTH = 64
_TIMED_MOVES, _USUAL_MOVES = 16, 50
_BEFORE_PLAY = -1

T = TypeVar("T", bound=Table)
Progress = Callable[[float], None]
"""Told the number of deals played so far, with part of a deal counting in part."""
NewPlayer = Callable[[str], Player]
"""Given the name of an entry."""
Queues = defaultdict[tuple[str, Phase], list[Table]]
"""Tables, by the entry that is to move and the kind of move."""


class Sitting(ExitStack):
    """Every process is gone when it is left, so in the next one no bot has an earlier self to ask."""

    def __init__(self, rules: Rules, seat: NewPlayer, progress: Progress) -> None:
        super().__init__()
        self._rules, self._seat, self._progress = rules, seat, progress
        self._players: dict[str, Player] = {}
        self._deals_played = self._tables_open = self._moves = 0
        self._waiting: defaultdict[int, Queues] = defaultdict(lambda: defaultdict(list))
        """By the number of the trick that they have reached."""
        self._asked_last = NOBODY
        """The first entry, as a rule the author's own. It gets all its turns of a trick in one batch."""
        self._ended: list[Table] = []

    def play(self, tables: Iterable[T], entries: int, seconds: float | None) -> Iterator[T]:
        """Each table once it has ended. With `seconds`, play ever larger waves, and leave out those that do not fit."""
        # A wave's turns are shared among the entries, and each should have a full batch.
        largest, waiting = MAX_BATCH * entries, iter(tables)
        size = largest if seconds is None else _FIRST_WAVE
        while size >= _FIRST_WAVE and (wave := list(islice(waiting, size))):
            began = self._playing_time()
            self._open(wave)
            if seconds is not None and not self._deals_played:
                # A few tables need as many calls as a thousand, so once the pace is known, others join them.
                moves = self._play(_TIMED_MOVES * len(wave))
                deals = moves / _USUAL_MOVES * seconds / max(self._playing_time() - began, 1e-3)
                joining = list(islice(waiting, max(0, min(int(deals), size * _WAVE_GROWTH, largest) - size)))
                self._open(joining)
                wave += joining
            self._play(math.inf)
            if seconds is not None:
                taken = max(self._playing_time() - began, 1e-3)
                seconds -= taken
                size = min(len(wave) * _WAVE_GROWTH, largest, int(len(wave) * seconds / taken))
            self._deals_played, self._moves, self._tables_open = self._deals_played + len(wave), 0, 0
            yield from wave

    def _playing_time(self) -> float:
        return time.monotonic() - sum(player.lost_seconds for player in self._players.values())

    def _open(self, tables: Sequence[Table]) -> None:
        deals_of = _deals_of_each(tables)
        self._start_players(sorted(deals_of.keys() - self._players.keys()))
        for name, count in deals_of.items():
            self._players[name].open_deals(count, self._rules)
        self._tables_open += len(tables)
        self._asked_last = self._asked_last or tables[0].board.entries[0]
        self._queue(tables)

    def _start_players(self, names: Sequence[str]) -> None:
        for start in range(0, len(names), STARTS_AT_ONCE):
            group = names[start : start + STARTS_AT_ONCE]
            for name in group:
                self._players[name] = self._seat(name)
                self.callback(self._players[name].stop)
            for name in group:
                self._players[name].wait_until_ready()

    def _play(self, most_moves: float) -> int:
        """Returns the number of moves made, which stops soon after `most_moves`."""
        while (self._waiting or self._ended) and self._moves < most_moves:
            if self._waiting:
                self._play_trick(min(self._waiting))
            if self._ended:
                self._close_ended()
        return self._moves

    def _play_trick(self, number: int) -> None:
        """Take every table that has reached this trick to the end of it."""
        queues = self._waiting[number]
        while queues:
            # The longest first, which makes the batches large. Its length is public, since forced moves wait their
            # turn like any other: a board that came back early would betray a singleton.
            name, phase = key = max(queues, key=lambda each: (each[0] != self._asked_last, len(queues[each])))
            tables, asked = queues.pop(key), []
            for table in tables:
                if len(legal := table.deal.legal_ids) > 1:
                    asked.append(table)
                else:
                    table.move(legal[0])
            self._players[name].move(phase, asked)
            self._queue(tables)
            self._moves += len(tables)
            self._progress(self._deals_played + min(self._moves / _USUAL_MOVES, self._tables_open))
        del self._waiting[number]

    def _queue(self, tables: Iterable[Table]) -> None:
        waiting, playing = self._waiting, Phase.PLAY
        for table in tables:
            if table.is_on_record:
                table.catch_up()
            deal = table.deal
            if deal.to_move is None:
                self._ended.append(table)
            else:
                trick = len(deal.played_ids) // 4 if deal.phase is playing else _BEFORE_PLAY
                waiting[trick][table.seated[deal.to_move], deal.phase].append(table)

    def _close_ended(self) -> None:
        """Report the deals that have ended, and go on to any goulashes."""
        ended, self._ended = self._ended, []
        for name, player in self._players.items():
            if player.wants_reports:
                player.report(list(_seatings(name, ended)))
        finished = [table for table in ended if not table.redeal()]
        for name, count in _deals_of_each(finished).items():
            self._players[name].close_deals(count, _seatings(name, finished))
        self._queue([table for table in ended if table.deal.to_move is not None])


def _deals_of_each(tables: Sequence[Table]) -> Counter[str]:
    deals = Counter(chain.from_iterable([table.seated for table in tables]))
    del deals[NOBODY]
    return deals


def _seatings(name: str, tables: Sequence[Table]) -> Iterator[Seating]:
    return ((table, SEATS[table.seated.index(name)]) for table in tables if name in table.seated)
