"""One process for each entry, playing many tables in step. No board may come twice in one sitting."""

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
_USUAL_MOVES = 57

T = TypeVar("T", bound=Table)
Progress = Callable[[float], None]
"""Told the number of deals played so far, with part of a deal counting in part."""
NewPlayer = Callable[[str], Player]
"""Given the name of an entry."""


class Sitting(ExitStack):
    """Every process is gone when it is left, so in the next one no bot has an earlier self to ask."""

    def __init__(self, rules: Rules, seat: NewPlayer, progress: Progress) -> None:
        super().__init__()
        self._rules, self._seat, self._progress = rules, seat, progress
        self._players: dict[str, Player] = {}
        self._deals_played = 0

    def play(self, tables: Iterable[T], entries: int, seconds: float | None) -> Iterator[T]:
        """Each table once it has ended. With `seconds`, play ever larger waves, and leave out those that do not fit."""
        # A step's turns are shared among the entries, and each should have a full batch.
        largest, waiting = MAX_BATCH * entries, iter(tables)
        seconds = None if seconds == math.inf else seconds
        size = largest if seconds is None else _FIRST_WAVE
        while size >= _FIRST_WAVE and (wave := list(islice(waiting, size))):
            began = self._playing_time()
            self._play_wave(wave)
            if seconds is not None:
                taken = max(self._playing_time() - began, 1e-3)
                seconds -= taken
                size = min(size * _WAVE_GROWTH, largest, int(len(wave) * seconds / taken))
            yield from wave

    def _playing_time(self) -> float:
        return time.monotonic() - sum(player.lost_seconds for player in self._players.values())

    def _play_wave(self, tables: Sequence[Table]) -> None:
        deals_of = _deals_of_each(tables)
        self._start_players(sorted(deals_of.keys() - self._players.keys()))
        for name, count in deals_of.items():
            self._players[name].open_deals(count, self._rules)
        playing, following, steps = tables, tables, 0
        while playing:
            if following:
                following = [table for table in following if table.catch_up()]
            self._step(playing)
            playing = self._without_ended(playing)
            steps += 1
            self._progress(self._deals_played + len(tables) - len(playing) * max(0, 1 - steps / _USUAL_MOVES))
        self._deals_played += len(tables)

    def _start_players(self, names: Sequence[str]) -> None:
        for start in range(0, len(names), STARTS_AT_ONCE):
            group = names[start : start + STARTS_AT_ONCE]
            for name in group:
                self._players[name] = self._seat(name)
                self.callback(self._players[name].stop)
            for name in group:
                self._players[name].wait_until_ready()

    def _step(self, tables: Sequence[Table]) -> None:
        """Make one move at every table that has one to make."""
        waiting: defaultdict[tuple[str, Phase], list[Table]] = defaultdict(list)
        for table in tables:
            deal = table.deal
            if len(deal.legal_ids) > 1:
                waiting[table.seated[deal.to_move], deal.phase].append(table)  # type: ignore[index]
            elif deal.legal_ids:
                # A forced move takes a whole step too: a board that came back early would betray a singleton.
                table.move(deal.legal_ids[0])
        # In a fixed order, since the order in which they were found depends on whose moves were forced.
        for name, phase in sorted(waiting):
            self._players[name].move(phase, waiting[name, phase])

    def _without_ended(self, tables: Sequence[Table]) -> Sequence[Table]:
        """Report the deals that have ended, and go on to any goulashes."""
        if not (ended := [table for table in tables if table.deal.to_move is None]):
            return tables
        for name, player in self._players.items():
            if player.wants_reports:
                player.report(list(_seatings(name, ended)))
        finished = [table for table in ended if not table.redeal()]
        for name, count in _deals_of_each(finished).items():
            self._players[name].close_deals(count, _seatings(name, finished))
        return [table for table in tables if table.deal.to_move is not None]


def _deals_of_each(tables: Sequence[Table]) -> Counter[str]:
    deals = Counter(chain.from_iterable([table.seated for table in tables]))
    del deals[NOBODY]
    return deals


def _seatings(name: str, tables: Sequence[Table]) -> Iterator[Seating]:
    return ((table, SEATS[table.seated.index(name)]) for table in tables if name in table.seated)
