"""Playing a block: one function from a plain description to plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from arena.bots.failures import FaultKind, Retired
from arena.referee.batches import Ceiling
from arena.referee.notices import Notifier, Notify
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
    retired: Mapping[str, Retired] = field(default_factory=dict)
    """The entries that are not to be started, each with the failure for which its deals are fined."""


@dataclass(frozen=True)
class PlayedBlock:
    boards: Sequence[BoardRecord]
    conduct: Mapping[str, Conduct]
    logs: Mapping[str, bytes]


def play_block(
    block: Block, progress: Progress = lambda deals: None, notify: Notify = lambda notice: None
) -> PlayedBlock:
    conditions = block.conditions
    outputs = {name: conditions.output(name) for name in block.programs}
    conduct = {name: Conduct() for name in block.programs}
    notifiers = {name: Notifier(name, notify) for name in block.programs}
    ceilings = {name: Ceiling() for name in block.programs}
    latest: dict[str, Player] = {}
    retired = dict(block.retired)

    def retire_if_silent(name: str) -> None:
        """A bot that used up its restarts without one answer would only keep the others waiting again."""
        failure = latest[name].retired_by if name in latest else None
        if failure and not conduct[name].decisions and name not in retired:
            retired[name] = failure
            # A start can fail through a passing stall of the host, so the next block tries it again.
            if failure.kind is not FaultKind.START:
                conduct[name].is_retired = True
                notifiers[name].retired()

    with Watchdog() as watchdog:

        def seat(name: str) -> Player:
            retire_if_silent(name)
            launch = partial(Session, block.programs[name], conditions, outputs[name], conduct[name], watchdog)
            callbacks = notifiers[name].fault, notifiers[name].cut_short
            latest[name] = Player(
                launch, conditions.limits, conduct[name], *callbacks, retired.get(name), ceilings[name]
            )
            return latest[name]

        boards = play_rotations(block.boards, conditions.rules, seat, block.seconds, progress)
    for name in latest:
        retire_if_silent(name)
    return PlayedBlock(boards, conduct, {name: output.kept() for name, output in outputs.items()})
