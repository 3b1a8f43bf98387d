"""A sitting plays many deals side by side, with one process for each entry."""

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
"""To estimate progress, a deal is taken to have this many moves."""
_BEFORE_PLAY = -1
"""The auction and the choice of trumps are queued as the trick with this number."""

OnProgress = Callable[[float], None]
"""This callback is told the number of deals played so far, with part of a deal counting in part."""
NewPlayer = Callable[[str], Player]
"""This factory is given the name of an entry, and returns a player with a fresh process."""
Queues = defaultdict[tuple[str, Phase], list[LiveDeal]]
"""Queues hold the deals that await a move, by the entry that is to move and the kind of move."""


class Sitting(ExitStack):
    """A sitting is one life of the bots' processes. No board may come twice in it.

    Use it in a `with` statement. Leaving the statement ends every process, so that no bot can carry what it has seen of
    the cards into the next sitting, which may play the same boards.
    """

    def __init__(self, rules: Rules, new_player: NewPlayer, progress: OnProgress) -> None:
        super().__init__()
        self._rules, self._new_player, self._progress = rules, new_player, progress
        self._players: dict[str, Player] = {}
        self._deals_played = self._wave_size = self._moves = 0
        self._waiting: defaultdict[int, Queues] = defaultdict(lambda: defaultdict(list))
        """These are the deals in play, by the number of the trick that they have reached."""
        self._asked_last = NOBODY
        """This entry is asked after the others, and so gets all its turns of a trick in one batch.

        It is the first entry of the match, which as a rule is the author's own bot.
        """
        self._ended: list[LiveDeal] = []

    def play(self, live_deals: Iterable[T], entries: int, seconds: float | None) -> Iterator[T]:
        """Play the deals, and yield each in order once it has ended. Deals that do not fit in `seconds` are left out.

        A call to a bot costs far more than a quick bot's decision, so turns are put to it in batches. To have many
        turns ready at once, a *wave* of deals is played side by side: all go through the auction together, and then
        through each trick. Within a trick, each deal waits in the queue of the entry that is to move. One queue at a
        time is answered, and its deals join their next queues, until the trick is over everywhere.

        `Waves` chooses each wave from how long the earlier waves took, and from the number of different `entries`. A
        bot is started when its first wave comes, and the clocks are settled at the end of each wave.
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
        """Take every deal that has reached this trick to the end of it. The auction counts as a trick."""
        queues = self._waiting[number]
        while queues:
            # The longest queue goes first, which makes the batches large. That order betrays no cards, because a deal
            # with a forced move waits in its queue like any other. If the deal skipped the queue, it would reach the
            # next bot early, and so betray a singleton.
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
        """Put each deal in the queue for its next move, or among the deals that have ended."""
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
    """Yield each of the deals in which this entry sits, with its seat."""
    return ((live, SEATS[live.seated.index(name)]) for live in live_deals if name in live.seated)
