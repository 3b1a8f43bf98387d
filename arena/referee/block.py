"""Playing a block: one function from a plain description to plain records."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from arena.bots.failures import FaultKind, Retired
from arena.referee.batches import HANGERS_BATCH
from arena.referee.boards import Seating
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.live_deal import Board
from arena.referee.notices import Notifier, Notify
from arena.referee.player import Player
from arena.referee.records import BoardRecord, BotStats
from arena.referee.rotations import play_arms, play_rotations
from arena.referee.sitting import OnProgress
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
    whole: Collection[str] = ()
    """In a comparison, the entries that are known to need whole deals."""
    hangers: Collection[str] = ()
    """The entries that have timed out in an earlier block. They get small batches, so that no wait for one is long."""


@dataclass(frozen=True)
class PlayedBlock:
    """A block's deals, and how each entry behaved in it."""

    boards: Sequence[BoardRecord]
    stats: Mapping[str, BotStats]
    logs: Mapping[str, bytes]


class PlayerPool(Watchdog):
    """Makes the players of one job, and keeps what is seen of them."""

    def __init__(
        self,
        programs: Mapping[str, Program],
        conditions: Conditions,
        retired: Mapping[str, Retired],
        notify: Notify,
        hangers: Collection[str] = (),
    ) -> None:
        super().__init__()
        self._programs, self._conditions, self._retired = programs, conditions, dict(retired)
        self._hangers = hangers
        names = [*programs, *retired]
        self._outputs = {name: conditions.output(name) for name in names}
        self._stats = {name: BotStats() for name in names}
        self._notifiers = {name: Notifier(name, notify) for name in names}
        self._latest: dict[str, Player] = {}

    def new_player(self, name: str) -> Player:
        self._retire_if_silent(name)
        conditions, stats, notifier = self._conditions, self._stats[name], self._notifiers[name]
        limits = conditions.limits
        if name in self._hangers:
            limits = replace(limits, batch_size=limits.batch_size or HANGERS_BATCH)

        def launch() -> BotProcess:
            return BotProcess(self._programs[name], conditions, self._outputs[name], stats, self, notifier.overdue)

        timeouts = self._latest[name].timeouts if name in self._latest else 0
        self._latest[name] = Player(launch, limits, stats, notifier.fault, self._retired.get(name), timeouts)
        return self._latest[name]

    def stats(self, whole: Collection[str]) -> Mapping[str, BotStats]:
        """At the end. `whole` has the entries that need whole deals."""
        for name, stats in self._stats.items():
            self._retire_if_silent(name)
            stats.needs_whole_deals = name in whole
        return self._stats

    def logs(self) -> dict[str, bytes]:
        return {name: output.kept() for name, output in self._outputs.items()}

    def _retire_if_silent(self, name: str) -> None:
        """A bot that used up its restarts without one answer would only keep the others waiting again."""
        failure = self._latest[name].retired_by if name in self._latest else None
        if failure and not self._stats[name].decisions and name not in self._retired:
            self._retired[name] = failure
            # A start can fail through a passing stall of the host, so the next block tries it again.
            if failure.kind is not FaultKind.START:
                self._stats[name].is_retired = True
                self._notifiers[name].retired()


def play_block(
    block: Block, progress: OnProgress = lambda deals: None, notify: Notify = lambda notice: None
) -> PlayedBlock:
    rules = block.conditions.rules
    whole = set(block.whole)
    with PlayerPool(block.programs, block.conditions, block.retired, notify, block.hangers) as pool:
        if block.boards[0].seating is Seating.ARMS:
            boards = play_arms(block.boards, rules, pool.new_player, block.seconds, progress, whole)
        else:
            boards = play_rotations(block.boards, rules, pool.new_player, block.seconds, progress)
    return PlayedBlock(boards, pool.stats(whole), pool.logs())
