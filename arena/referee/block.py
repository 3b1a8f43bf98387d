"""A block is the unit of work. `play_block` takes its plain description, and returns plain records."""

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
    """A block is some boards, with all that is needed to play them."""

    boards: Sequence[Board]
    programs: Mapping[str, Program]
    """This gives each entry's program, by the entry's name."""
    conditions: Conditions
    seconds: float
    """Play should last about this long. Boards that do not fit are left out, from the end, before any bot sees them."""
    retired: Mapping[str, Retired] = field(default_factory=dict)
    """These entries are not started, and need no program. Each has the failure for which its deals are fined."""
    whole: Collection[str] = ()
    """In a comparison, these entries are known to need whole deals, as `branches.py` explains."""
    hangers: Collection[str] = ()
    """These entries have timed out in an earlier block. They get small batches, so that no wait for them is long."""


@dataclass(frozen=True)
class PlayedBlock:
    """A played block holds the records of a block's boards, and each entry's statistics and output."""

    boards: Sequence[BoardRecord]
    stats: Mapping[str, BotStats]
    logs: Mapping[str, bytes]


class PlayerPool(Watchdog):
    """A player pool makes the players of one job, such as a block.

    An entry gets a new player in each sitting, so the pool keeps the entry's statistics and output between sittings.
    The pool is also the watchdog of those players' processes, so use it in a `with` statement.
    """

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
        """Return a player for the entry, with a fresh process unless the entry has been retired."""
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
        """Return each entry's statistics, once play has ended. `whole` has the entries that need whole deals."""
        for name, stats in self._stats.items():
            self._retire_if_silent(name)
            stats.needs_whole_deals = name in whole
        return self._stats

    def logs(self) -> dict[str, bytes]:
        """Return what has been kept of each entry's output."""
        return {name: output.kept() for name, output in self._outputs.items()}

    def _retire_if_silent(self, name: str) -> None:
        """Retire an entry for the rest of the job if it used up its restarts without answering a single turn.

        To start such a bot again would only keep the others waiting again.
        """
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
    """Play as many of the block's boards as fit in its time, each in all its rotations or arms."""
    rules = block.conditions.rules
    whole = set(block.whole)
    with PlayerPool(block.programs, block.conditions, block.retired, notify, block.hangers) as pool:
        if block.boards[0].seating is Seating.ARMS:
            boards = play_arms(block.boards, rules, pool.new_player, block.seconds, progress, whole)
        else:
            boards = play_rotations(block.boards, rules, pool.new_player, block.seconds, progress)
    return PlayedBlock(boards, pool.stats(whole), pool.logs())
