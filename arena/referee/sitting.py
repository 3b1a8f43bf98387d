"""One process for each entry, playing many tables trick by trick. No board may come twice in one sitting."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from arena.referee.live_deal import NOBODY, LiveDeal
from arena.referee.player import Player, SeatInDeal
from arena.referee.trial import STARTS_AT_ONCE
from arena.referee.waves import T, Waves, deals_of_each
from arena.rules import SEATS, Phase, Rules

_USUAL_MOVES = 50
_BEFORE_PLAY = -1

OnProgress = Callable[[float], None]
"""Told the number of deals played so far, with part of a deal counting in part."""
NewPlayer = Callable[[str], Player]
"""Given the name of an entry."""
Queues = defaultdict[tuple[str, Phase], list[LiveDeal]]
"""Tables, by the entry that is to move and the kind of move."""


class Sitting(ExitStack):
    """Every process is gone when it is left, so in the next one no bot has an earlier self to ask."""

    def __init__(self, rules: Rules, new_player: NewPlayer, progress: OnProgress) -> None:
        super().__init__()
        self._rules, self._new_player, self._progress = rules, new_player, progress
        self._players: dict[str, Player] = {}
        self._deals_played = self._wave_size = self._moves = 0
        self._waiting: defaultdict[int, Queues] = defaultdict(lambda: defaultdict(list))
        """By the number of the trick that they have reached."""
        self._asked_last = NOBODY
        """The first entry, as a rule the author's own. It gets all its turns of a trick in one batch."""
        self._ended: list[LiveDeal] = []

    def play(self, live_deals: Iterable[T], entries: int, seconds: float | None) -> Iterator[T]:
        """Play the tables in waves, and yield each in order. Those that do not fit in `seconds` are left out.

        All the tables of a wave go through the auction together, and then through each trick, so that an entry's
        turns can be put to it in batches. The bots' clocks are settled at the end of each wave.
        """
        waves = Waves(live_deals, entries, seconds)
        playing_seconds = starting_seconds = 0.0
        while wave := waves.next(playing_seconds, starting_seconds):
            deals_of = deals_of_each(wave)
            began = time.monotonic()
            self._start_players(sorted(deals_of.keys() - self._players.keys()))
            started = time.monotonic()
            for name, count in deals_of.items():
                self._players[name].open_deals(count, self._rules)
            self._play_wave(wave, waves)
            for name in deals_of:
                self._players[name].close_deals(_seats_of(name, wave))
            yield from wave
            starting_seconds += started - began
            playing_seconds += time.monotonic() - started

    def _start_players(self, names: Sequence[str]) -> None:
        for start in range(0, len(names), STARTS_AT_ONCE):
            group = names[start : start + STARTS_AT_ONCE]
            for name in group:
                self._players[name] = self._new_player(name)
                self.callback(self._players[name].stop)
            for name in group:
                self._players[name].wait_until_ready()

    def _play_wave(self, wave: Sequence[LiveDeal], waves: Waves[Any]) -> None:
        self._moves, self._wave_size = 0, len(wave)
        self._asked_last = self._asked_last or wave[0].board.entries[0]
        self._queue(wave)
        while self._waiting or self._ended:
            if self._waiting:
                self._play_trick(min(self._waiting), waves)
            if self._ended:
                self._report_ended(waves)
        self._deals_played += len(wave)

    def _play_trick(self, number: int, waves: Waves[Any]) -> None:
        """Take every table that has reached this trick to the end of it."""
        queues = self._waiting[number]
        while queues:
            # The longest queue goes first, which makes the batches large. A queue's length is public, since forced
            # moves wait their turn like any other: a board that came back early would betray a singleton.
            name, phase = key = max(queues, key=lambda each: (each[0] != self._asked_last, len(queues[each])))
            live_deals = queues.pop(key)
            began = time.monotonic()
            asked = []
            for live in live_deals:
                if len(legal := live.deal.legal_ids) > 1:
                    asked.append(live)
                else:
                    live.move(legal[0])
            self._players[name].move(phase, asked)
            self._queue(live_deals)
            waves.timed(name, len(live_deals), time.monotonic() - began)
            self._moves += len(live_deals)
            self._progress(self._deals_played + min(self._moves / _USUAL_MOVES, self._wave_size))
        del self._waiting[number]

    def _queue(self, live_deals: Iterable[LiveDeal]) -> None:
        waiting, playing = self._waiting, Phase.PLAY
        for live in live_deals:
            if live.is_on_record:
                live.catch_up()
            deal = live.deal
            if deal.to_move is None:
                self._ended.append(live)
            else:
                trick = len(deal.played_ids) // 4 if deal.phase is playing else _BEFORE_PLAY
                waiting[trick][live.seated[deal.to_move], deal.phase].append(live)

    def _report_ended(self, waves: Waves[Any]) -> None:
        """Report the deals that have ended, and go on to any goulashes."""
        ended, self._ended = self._ended, []
        for name, player in self._players.items():
            if player.wants_reports:
                began = time.monotonic()
                player.report(list(_seats_of(name, ended)))
                waves.timed(name, 0, time.monotonic() - began)
        self._queue([live for live in ended if live.redeal()])


def _seats_of(name: str, live_deals: Sequence[LiveDeal]) -> Iterator[SeatInDeal]:
    return ((live, SEATS[live.seated.index(name)]) for live in live_deals if name in live.seated)
