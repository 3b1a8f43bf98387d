"""Playing a block: one function from a plain description to plain records."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from arena.limits import MAX_BATCH
from arena.referee.boards import ROTATIONS
from arena.referee.player import Player
from arena.referee.records import BoardRecord, Conduct, DealRecord
from arena.referee.session import Conditions
from arena.referee.table import Board, DealtBoard, Table
from arena.referee.watchdog import Watchdog
from arena.rules import SEATS, Phase, Seat
from arena.sandbox.base import Program

_FIRST_WAVE = 8
_WAVE_GROWTH = 8
_USUAL_MOVES = 57


@dataclass(frozen=True)
class Block:
    boards: Sequence[Board]
    programs: Mapping[str, Program]
    """By the name of the entry."""
    conditions: Conditions
    seconds: float
    """About how long to play. Boards that do not fit are left out, from the end, before any bot has seen them."""


@dataclass(frozen=True)
class PlayedBlock:
    boards: Sequence[BoardRecord]
    conduct: Mapping[str, Conduct]
    logs: Mapping[str, bytes]


Progress = Callable[[float], None]
"""Told the number of deals played so far, with part of a deal counting in part."""


def play_block(block: Block, progress: Progress = lambda deals: None) -> PlayedBlock:
    with Watchdog() as watchdog:
        return _Referee(block, watchdog, progress).play()


class _Referee:
    def __init__(self, block: Block, watchdog: Watchdog, progress: Progress) -> None:
        self._block = block
        self._watchdog = watchdog
        self._progress = progress
        self._outputs = {name: block.conditions.output(name) for name in block.programs}
        self._conduct = {name: Conduct() for name in block.programs}
        self._players: dict[str, Player] = {}
        self._dealt: list[DealtBoard] = []
        self._deals_played = 0

    def play(self) -> PlayedBlock:
        rotations: list[list[DealRecord]] = []
        for rotation in range(ROTATIONS):
            # Every process is gone before the next rotation starts, so no bot has an earlier self to ask.
            with ExitStack() as self._processes:
                self._players = {}
                rotations.append(self._later_rotation(rotation) if rotation else self._first_rotation())
        boards = [
            BoardRecord(dealt.board.match, dealt.board.number, dealt.layout, tuple(deals))
            for dealt, *deals in zip(self._dealt, *rotations, strict=True)
        ]
        return PlayedBlock(boards, self._conduct, {name: output.kept() for name, output in self._outputs.items()})

    def _first_rotation(self) -> list[DealRecord]:
        """Play ever larger waves for as long as time allows. That settles which boards the block has."""
        records: list[DealRecord] = []
        size, seconds_left = _FIRST_WAVE, self._block.seconds / ROTATIONS
        while boards := self._block.boards[len(records) : len(records) + size]:
            wave = [DealtBoard(board, self._block.conditions.rules) for board in boards]
            self._dealt += wave
            began = self._playing_time()
            records += self._play_wave(wave, rotation=0)
            seconds = max(self._playing_time() - began, 1e-3)
            seconds_left -= seconds
            size = min(size * _WAVE_GROWTH, MAX_BATCH, int(len(wave) * seconds_left / seconds))
            if size < _FIRST_WAVE:
                break
        return records

    def _later_rotation(self, rotation: int) -> list[DealRecord]:
        waves = (self._dealt[start : start + MAX_BATCH] for start in range(0, len(self._dealt), MAX_BATCH))
        return [record for wave in waves for record in self._play_wave(wave, rotation)]

    def _playing_time(self) -> float:
        return time.monotonic() - sum(player.lost_seconds for player in self._players.values())

    def _play_wave(self, wave: Sequence[DealtBoard], rotation: int) -> list[DealRecord]:
        self._start_players(sorted({name for dealt in wave for name in dealt.board.entries} - self._players.keys()))
        playing = tables = [Table(dealt, rotation) for dealt in wave]
        steps = 0
        while playing:
            self._step(playing)
            if ended := [table for table in playing if table.deal.to_move is None]:
                self._report(ended)
                playing = [table for table in playing if table.deal.to_move is not None or table.redeal()]
            steps += 1
            self._progress(self._deals_played + len(tables) - len(playing) * max(0, 1 - steps / _USUAL_MOVES))
        self._deals_played += len(tables)
        return [table.record() for table in tables]

    def _start_players(self, names: Sequence[str]) -> None:
        for name in names:
            program, conditions = self._block.programs[name], self._block.conditions
            self._players[name] = Player(program, conditions, self._outputs[name], self._conduct[name], self._watchdog)
            self._processes.callback(self._players[name].stop)
        for name in names:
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
                seats: list[tuple[Table, Seat]] = [
                    (table, SEATS[table.seated.index(name)]) for table in ended if name in table.seated
                ]
                player.report(seats)
