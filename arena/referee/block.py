"""Playing a block: one function from a plain description to plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from arena.referee.player import Player
from arena.referee.records import BoardRecord, Conduct
from arena.referee.rotations import Progress, play_rotations
from arena.referee.session import Conditions, Session
from arena.referee.table import Board
from arena.referee.watchdog import Watchdog
from arena.sandbox.base import Program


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


def play_block(block: Block, progress: Progress = lambda deals: None) -> PlayedBlock:
    conditions = block.conditions
    outputs = {name: conditions.output(name) for name in block.programs}
    conduct = {name: Conduct() for name in block.programs}
    with Watchdog() as watchdog:

        def seat(name: str) -> Player:
            launch = partial(Session, block.programs[name], conditions, outputs[name], conduct[name], watchdog)
            return Player(launch, conditions.limits, conduct[name])

        boards = play_rotations(block.boards, conditions.rules, seat, block.seconds, progress)
    return PlayedBlock(boards, conduct, {name: output.kept() for name, output in outputs.items()})
