"""The format that plays a fixed schedule to its end. A single match is a round-robin of four entries."""

import dataclasses
from collections.abc import Collection, Iterable

from arena.bots.failures import FaultKind, Retired
from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.execution.jobs import BlockJob, Outcome
from arena.execution.retries import Blame
from arena.referee.records import BotStats
from arena.results.store import Results
from arena.tournament.backlog import Backlog
from arena.tournament.formats.base import Format

_SHORT_RUN_BOARDS = 128
_PROBE_SECONDS = 16


class RoundRobin(Format[BlockJob, Outcome]):
    """RoundRobin hands out the boards that `results` lacks, in blocks, and stores the blocks that come back."""

    def __init__(self, results: Results, field: Field, capacity: Capacity) -> None:
        self.results = results
        self._field, self._capacity = field, capacity
        unplayed = results.unplayed()
        self._backlog = self._new_backlog(unplayed)
        self._stats = results.stats()
        capacity.learn(self._stats)
        self._unbuildable: dict[str, Retired] = {}
        # Starting four bots fills two cores, so quick bots finish a short run sooner in one block than in two. Such a
        # run therefore begins with a probe: one block that is offered every board. If the bots turn out to be slow,
        # the probe stops after about `_PROBE_SECONDS`, and its unplayed boards are shared out as usual.
        self._is_probing = capacity.jobs == 2 and self._backlog.boards <= _SHORT_RUN_BOARDS
        self.deals_stored = results.plan.deals - sum(len(boards) for _, boards in unplayed) * results.plan.rotations

    @property
    def is_done(self) -> bool:
        return self.deals_stored == self.results.plan.deals

    def next_job(self, waiting: Collection[str]) -> BlockJob | None:
        size = self._backlog.boards if self._is_probing else self.block_size()
        if not (boards := self._backlog.take(size, self._capacity.fits, waiting)):
            return None
        names = {name for board in boards for name in board.entries}
        retired = {name: failure for name in names if (failure := self._retirement(name))}
        try:
            field = self._field.only(names - retired.keys())
        except Exception:
            self._backlog.give_back(boards, played=0)
            raise
        seconds = _PROBE_SECONDS if self._is_probing else self._capacity.seconds(names)
        self._is_probing = False
        whole = [name for name in names if self._stats[name].needs_whole_deals]
        return BlockJob(field, boards, seconds, retired, whole, self._capacity.hangers(names))

    def store(self, job: BlockJob, result: Outcome) -> None:
        self.results.add(result)
        self._backlog.give_back(job.boards, result.boards)
        self.deals_stored += result.boards * self.results.plan.rotations
        self._capacity.learn(result.stats)
        for name, stats in result.stats.items():
            self._stats[name].absorb(stats)

    def blame(self, job: BlockJob, blame: Blame) -> BlockJob:
        """Return the same block with the substitute in the entry's seats. The entry is fined for each such deal."""
        if blame.is_lasting:
            self._unbuildable[blame.entry] = blame.failure
        field = job.field.only(job.field.bots.keys() - {blame.entry})
        return dataclasses.replace(job, field=field, retired={**job.retired, blame.entry: blame.failure})

    def shrink(self, job: BlockJob) -> bool:
        if len(job.field.bots) <= len(job.boards[0].entries):
            return False
        self._capacity.shrink_below(job.field.bots)
        self._backlog.give_back(job.boards, played=0)
        return True

    def _new_backlog(self, unplayed: Iterable[tuple[int, range]]) -> Backlog:
        """Return a backlog of the boards whose players are known, which leaves out any later stage's boards."""
        plan = self.results.plan
        return Backlog(plan, [each for each in unplayed if each[0] < len(plan.matches)], self._capacity.jobs)

    def block_size(self) -> int:
        """Return how many boards the next block should have."""
        return self._backlog.block_size

    def _retirement(self, name: str) -> Retired | None:
        """Return the failure for which an entry is no longer started, or None if the entry still plays."""
        return self._unbuildable.get(name) or _silence(self._stats[name])


def _silence(stats: BotStats) -> Retired | None:
    """Return a bot's first fault if it was retired from a block and has answered no turn in any block."""
    if stats.is_retired and not stats.decisions and (fault := stats.first_fault):
        return Retired(FaultKind(fault.kind), fault.summary, fault.evidence)
    return None
