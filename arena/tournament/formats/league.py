"""A field that changes, whose tables are chosen from the results so far. A site's ladder is one."""

import dataclasses
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf
from random import Random

from arena.execution.capacity import Capacity
from arena.execution.jobs import BlockJob, Job, Outcome
from arena.execution.retries import Blame
from arena.ratings.noise import Noise
from arena.ratings.settling import Contender, SettlingTerms, Uncertainty
from arena.referee.boards import ROTATIONS
from arena.referee.chunks import Totals
from arena.rules import FINE
from arena.tournament.formats.base import Format
from arena.tournament.matchmaking import Lineup, Shape, next_matches

STRIKES = 3
"""A bot is benched when it has been fined in most deals of this many blocks in a row."""
_SLOW_SHARE = 0.3
"""Of a block's time. An entry that took more is why the block was cut short."""


class LeagueStore(ABC):
    """Where a league is kept: a folder, or a site's database. Entries may come and go between any two calls."""

    shape: Shape
    noise: Noise
    fillers: Sequence[str]
    """Three copies of the house bot."""

    @abstractmethod
    def terms(self) -> SettlingTerms: ...

    @abstractmethod
    def contenders(self) -> list[Contender]:
        """The entrants who may play now."""

    @abstractmethod
    def block(self, matches: Sequence[tuple[Lineup, int]], seconds: float) -> BlockJob:
        """Each table with that many boards that were never dealt before."""

    @abstractmethod
    def store(self, job: BlockJob, outcome: Outcome, failing: Collection[str]) -> Mapping[str, int]:
        """Store it whole, and once. Returns for how many blocks in a row each entry has now been `failing`."""

    @abstractmethod
    def bench(self, entry: str, reason: str, evidence: str) -> None:
        """It is seated no more, and is told why. `evidence` is for its authors alone."""


class LeagueFormat(Format):
    """Plays newcomers first, and then where the order is least sure."""

    def __init__(
        self, roster: LeagueStore, capacity: Capacity, rng: Random, deals: float = inf, seconds: float = inf
    ) -> None:
        """With a number of deals or of seconds it plays that much, and otherwise until every entry is settled."""
        self.roster = roster
        self._capacity, self._rng = capacity, rng
        self._stops_when_settled = deals == seconds == inf
        self._boards_left, self._deadline = deals / ROTATIONS, time.monotonic() + seconds
        self._under_way: list[BlockJob] = []
        self._forgone = Counter[str]()
        self.deals_stored = 0

    @property
    def fillers(self) -> Sequence[str]:
        return self.roster.fillers

    @property
    def is_done(self) -> bool:
        return not self._under_way and not self._matches(())

    def next_job(self, waiting: Collection[str]) -> BlockJob | None:
        return self.urgent_job(waiting) or self._begin(self._matches(waiting))

    def urgent_job(self, waiting: Collection[str]) -> BlockJob | None:
        """A first match against the house alone, so that no slow bot can keep a newcomer waiting for a rating."""
        shape = self.roster.shape
        if not shape.is_anchored or any(filler in waiting for filler in self.fillers):
            return None
        newcomer = next((each for each in self._contenders(waiting)[1] if not each.boards), None)
        return self._begin([((newcomer.name, *self.fillers), shape.length(0))], shape.seconds) if newcomer else None

    def store(self, job: Job, result: Outcome) -> None:
        assert isinstance(job, BlockJob)
        strikes = self.roster.store(job, result, _failing(job, result))
        for entry, stats in result.stats.items():
            fault = stats.first_fault
            if fault and stats.is_retired:
                self.roster.bench(entry, f"It answered no turn at all. It {fault.summary}.", fault.evidence)
            elif fault and strikes.get(entry, 0) >= STRIKES:
                reason = f"It was fined in most deals of {STRIKES} matches running, last for: {fault.kind}."
                self.roster.bench(entry, reason, "")
        self._capacity.learn(result.stats)
        total = sum(stats.wall_seconds for stats in result.stats.values())
        slow = {entry for entry, stats in result.stats.items() if stats.wall_seconds > _SLOW_SHARE * total}
        self._forgone.update(name for board in job.boards[result.boards :] for name in slow.intersection(board.entries))
        self._end(job, result.boards)

    def blame(self, job: Job, blame: Blame) -> None:
        """Its block is given up. Nothing of it was shown, and its boards are never dealt again."""
        assert isinstance(job, BlockJob)
        self.roster.bench(blame.entry, blame.reason, blame.failure.evidence)
        self._end(job, played=0)

    def is_wanted(self, job: Job) -> bool:
        """Not once one of its entries has left."""
        assert isinstance(job, BlockJob)
        if not job.field.bots.keys() <= {*self.fillers, *(each.name for each in self.roster.contenders())}:
            self._end(job, played=0)
        return job in self._under_way

    def shrink(self, job: Job) -> bool:
        assert isinstance(job, BlockJob)
        if len(job.field.bots) <= len(job.boards[0].entries):
            return False
        self._capacity.shrink_below(job.field.bots)
        self._end(job, played=0)
        return True

    def _contenders(self, waiting: Collection[str]) -> tuple[Uncertainty, list[Contender]]:
        """With the boards that are under way counted as played."""
        contenders = self.roster.contenders()
        pending = _boards_of_each(self._under_way)
        ready = [
            each.after(pending[each.name])._replace(forgone=self._forgone[each.name])
            for each in contenders
            if each.name not in waiting
        ]
        return Uncertainty(contenders, self.roster.terms(), self.roster.noise), ready

    def _matches(self, waiting: Collection[str]) -> list[tuple[Lineup, int]]:
        if self._boards_left <= 0 or time.monotonic() >= self._deadline:
            return []
        shape, (doubts, contenders) = self.roster.shape, self._contenders(waiting)
        fillers = () if any(filler in waiting for filler in self.fillers) else self.fillers
        wanted = next_matches(
            contenders, doubts, shape, fillers, self._rng, self._capacity.fits, self._stops_when_settled
        )
        # A short run is shared among the jobs.
        left = min(self._boards_left, max(shape.boards, self._boards_left / self._capacity.jobs))
        matches = []
        for table, length in wanted:
            if (boards := int(min(length, left))) < 1:
                break
            matches.append((table, boards))
            left -= boards
        return matches

    def _begin(self, matches: Sequence[tuple[Lineup, int]], seconds: float | None = None) -> BlockJob | None:
        if not matches:
            return None
        shape, entries = self.roster.shape, {name for table, _ in matches for name in table}
        seconds = seconds or min(self._capacity.seconds(entries, shape.seconds), shape.longest_seconds)
        job = self.roster.block(matches, min(seconds, self._deadline - time.monotonic()))
        job = dataclasses.replace(job, hangers=self._capacity.hangers(entries))
        self._under_way.append(job)
        self._boards_left -= len(job.boards)
        return job

    def _end(self, job: BlockJob, played: int) -> None:
        if job in self._under_way:
            self._under_way.remove(job)
            self._boards_left += len(job.boards) - played
            self.deals_stored += played * ROTATIONS


def _boards_of_each(jobs: Iterable[BlockJob]) -> Counter[str]:
    return Counter(name for job in jobs for board in job.boards for name in board.entries)


def _failing(job: BlockJob, outcome: Outcome) -> set[str]:
    """The entries that were fined in most of their deals."""
    tables = {board.match: board.entries for board in job.boards}
    excess = Counter[str]()
    for chunk in outcome.chunks:
        fines = Totals.from_json(chunk.totals).fines
        for name, fined in zip(tables[chunk.match], fines, strict=True):
            excess[name] += 2 * (fined // FINE) - ROTATIONS * chunk.boards
    return {name for name, deals in excess.items() if deals > 0}
