"""Playing many boards in step, one rotation after another."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain

from arena.limits import MAX_BATCH
from arena.referee.boards import ARMS, ROTATIONS
from arena.referee.player import Player, Seating
from arena.referee.records import BoardRecord, DealRecord
from arena.referee.table import Board, DealtBoard, Table
from arena.referee.trial import STARTS_AT_ONCE
from arena.rules import SEATS, Phase, Rules

_FIRST_WAVE = 8
_WAVE_GROWTH = 8
_USUAL_MOVES = 57

Progress = Callable[[float], None]
"""Told the number of deals played so far, with part of a deal counting in part."""


def play_rotations(
    boards: Sequence[Board], rules: Rules, seat: Callable[[str], Player], seconds: float | None, progress: Progress
) -> list[BoardRecord]:
    """`seat` makes a new player for an entry. Boards that do not fit in `seconds` are left out, from the end."""
    return _Referee(boards, rules, seat, progress).play(seconds)


class _Referee:
    def __init__(
        self, boards: Sequence[Board], rules: Rules, seat: Callable[[str], Player], progress: Progress
    ) -> None:
        self._boards, self._rules, self._seat, self._progress = boards, rules, seat, progress
        self._players: dict[str, Player] = {}
        self._dealt: list[DealtBoard] = []
        self._deals_played = 0
        # A step's turns are shared among the entries, and each should have a full batch.
        self._largest_wave = MAX_BATCH * len({name for board in boards for name in board.entries})

    def play(self, seconds: float | None) -> list[BoardRecord]:
        is_paired = self._boards[0].is_paired
        count = ARMS if is_paired else ROTATIONS
        rotations: list[list[DealRecord]] = []
        for rotation in range(count):
            # Every process is gone before the next rotation starts, so no bot has an earlier self to ask.
            with ExitStack() as self._processes:
                self._players = {}
                # The old bot of a comparison may be far slower than the new, so its arm is timed as well.
                if seconds is not None and (rotation == 0 or is_paired):
                    rotations.append(self._timed_rotation(rotation, seconds / count))
                else:
                    rotations.append(self._whole_rotation(rotation))
            self._boards = self._boards[: len(rotations[-1])]
        return [
            BoardRecord(dealt.board.match, dealt.board.number, dealt.layout, tuple(deals))
            for dealt, *deals in zip(self._dealt, *rotations, strict=False)
        ]

    def _timed_rotation(self, rotation: int, seconds_left: float) -> list[DealRecord]:
        """Play ever larger waves for as long as time allows."""
        records: list[DealRecord] = []
        size = _FIRST_WAVE
        while size >= _FIRST_WAVE and (wave := self._wave(len(records), size)):
            began = self._playing_time()
            records += self._play_wave(wave, rotation)
            seconds = max(self._playing_time() - began, 1e-3)
            seconds_left -= seconds
            size = min(size * _WAVE_GROWTH, self._largest_wave, int(len(wave) * seconds_left / seconds))
        return records

    def _whole_rotation(self, rotation: int) -> list[DealRecord]:
        waves = (self._wave(start, self._largest_wave) for start in range(0, len(self._boards), self._largest_wave))
        return [record for wave in waves for record in self._play_wave(wave, rotation)]

    def _wave(self, start: int, size: int) -> list[DealtBoard]:
        stop = min(start + size, len(self._boards))
        self._dealt += [DealtBoard(board, self._rules) for board in self._boards[len(self._dealt) : stop]]
        return self._dealt[start:stop]

    def _playing_time(self) -> float:
        return time.monotonic() - sum(player.lost_seconds for player in self._players.values())

    def _play_wave(self, wave: Sequence[DealtBoard], rotation: int) -> list[DealRecord]:
        playing = tables = [Table(dealt, rotation) for dealt in wave]
        deals_of = _deals_of_each(tables)
        self._start_players(sorted(deals_of.keys() - self._players.keys()))
        for name, count in deals_of.items():
            self._players[name].open_deals(count, self._rules)
        steps = 0
        while playing:
            self._step(playing)
            if ended := [table for table in playing if table.deal.to_move is None]:
                self._report(ended)
                self._close([table for table in ended if not table.redeal()])
                playing = [table for table in playing if table.deal.to_move is not None]
            steps += 1
            self._progress(self._deals_played + len(tables) - len(playing) * max(0, 1 - steps / _USUAL_MOVES))
        self._deals_played += len(tables)
        return [table.record() for table in tables]

    def _start_players(self, names: Sequence[str]) -> None:
        for start in range(0, len(names), STARTS_AT_ONCE):
            group = names[start : start + STARTS_AT_ONCE]
            for name in group:
                self._players[name] = self._seat(name)
                self._processes.callback(self._players[name].stop)
            for name in group:
                self._players[name].wait_until_ready()

    def _step(self, tables: Sequence[Table]) -> None:
        """Make one move at every table."""
        waiting: defaultdict[tuple[str, Phase], list[Table]] = defaultdict(list)
        for table in tables:
            deal = table.deal
            if len(deal.legal_ids) == 1:
                # A forced move takes a whole step too: a board that came back early would betray a singleton.
                table.move(deal.legal_ids[0])
            else:
                waiting[table.seated[deal.to_move], deal.phase].append(table)  # type: ignore[index]
        # In a fixed order, since the order in which they were found depends on whose moves were forced.
        for name, phase in sorted(waiting):
            self._players[name].move(phase, waiting[name, phase])

    def _report(self, ended: Sequence[Table]) -> None:
        for name, player in self._players.items():
            if player.wants_reports:
                player.report(list(_seatings(name, ended)))

    def _close(self, finished: Sequence[Table]) -> None:
        for name, count in _deals_of_each(finished).items():
            self._players[name].close_deals(count, _seatings(name, finished))


def _deals_of_each(tables: Sequence[Table]) -> Counter[str]:
    return Counter(chain.from_iterable([table.seated for table in tables]))


def _seatings(name: str, tables: Sequence[Table]) -> Iterator[Seating]:
    return ((table, SEATS[table.seated.index(name)]) for table in tables if name in table.seated)
