"""Playing a block: one function from a plain description to plain records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from arena.bots.failures import FaultKind, Retired
from arena.referee.batches import Ceiling
from arena.referee.notices import Notifier, Notify
from arena.referee.player import Player
from arena.referee.records import BoardRecord, BotStats
from arena.referee.rotations import Progress, play_rotations
from arena.referee.session import Conditions, Session
from arena.referee.table import Board
from arena.referee.watchdog import Watchdog
from arena.sandbox.base import Program


@dataclass(frozen=True)
class Block:
    """Some boards, and all that is needed to play them."""

    boards: Sequence[Board]
    programs: Mapping[str, Program]
    """By the name of the entry."""
    conditions: Conditions
    seconds: float
    """About how long to play. Boards that do not fit are left out, from the end, before any bot has seen them."""
    retired: Mapping[str, Retired] = field(default_factory=dict)
    """Entries that are not started, and need no program, each with the failure for which its deals are fined."""


@dataclass(frozen=True)
class PlayedBlock:
    """A block's deals, and how each entry behaved in it."""

    boards: Sequence[BoardRecord]
    stats: Mapping[str, BotStats]
    logs: Mapping[str, bytes]


def play_block(
    block: Block, progress: Progress = lambda deals: None, notify: Notify = lambda notice: None
) -> PlayedBlock:
    conditions, names = block.conditions, [*block.programs, *block.retired]
    outputs = {name: conditions.output(name) for name in names}
    stats = {name: BotStats() for name in names}
    notifiers = {name: Notifier(name, notify) for name in names}
    ceilings = {name: Ceiling() for name in names}
    latest: dict[str, Player] = {}
    retired = dict(block.retired)

    def retire_if_silent(name: str) -> None:
        """A bot that used up its restarts without one answer would only keep the others waiting again."""
        failure = latest[name].retired_by if name in latest else None
        if failure and not stats[name].decisions and name not in retired:
            retired[name] = failure
            # A start can fail through a passing stall of the host, so the next block tries it again.
            if failure.kind is not FaultKind.START:
                stats[name].is_retired = True
                notifiers[name].retired()

    with Watchdog() as watchdog:

        def start(name: str) -> Session:
            return Session(block.programs[name], conditions, outputs[name], stats[name], watchdog)

        def seat(name: str) -> Player:
            retire_if_silent(name)
            launch = partial(start, name)
            callbacks = notifiers[name].fault, notifiers[name].cut_short
            latest[name] = Player(launch, conditions.limits, stats[name], *callbacks, retired.get(name), ceilings[name])
            return latest[name]

        boards = play_rotations(block.boards, conditions.rules, seat, block.seconds, progress)
    for name in latest:
        retire_if_silent(name)
    return PlayedBlock(boards, stats, {name: output.kept() for name, output in outputs.items()})
