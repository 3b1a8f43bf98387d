"""A field that changes, whose lineups are chosen from the results so far. A site's ladder is one."""

import dataclasses
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf
from random import Random

from arena.execution.capacity import Capacity
from arena.execution.jobs import BlockJob, Outcome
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
        """Each lineup with that many boards that were never dealt before."""

    @abstractmethod
    def store(self, job: BlockJob, outcome: Outcome, failing: Collection[str]) -> Mapping[str, int]:
        """Store it whole, and once. Returns for how many blocks in a row each entry has now been `failing`."""

    @abstractmethod
    def bench(self, entry: str, reason: str, evidence: str) -> None:
        """It is seated no more, and is told why. `evidence` is for its authors alone."""


class LeagueFormat(Format[BlockJob, Outcome]):
    """Plays newcomers first, and then where the order is least sure."""

    def __init__(
        self, league_store: LeagueStore, capacity: Capacity, rng: Random, deals: float = inf, seconds: float = inf
    ) -> None:
        """With a number of deals or of seconds it plays that much, and otherwise until every entry is settled."""
        self.league_store = league_store
        self._capacity, self._rng = capacity, rng
        self._stops_when_settled = deals == seconds == inf
        self._boards_left, self._deadline = deals / ROTATIONS, time.monotonic() + seconds
        self._under_way: list[BlockJob] = []
        self._forgone = Counter[str]()
        self.deals_stored = 0

    @property
    def fillers(self) -> Sequence[str]:
        return self.league_store.fillers

    @property
    def is_done(self) -> bool:
        if self._under_way:
            return False
        if self._has_played_enough:
            return True
        uncertainty, contenders = self._contenders(waiting=())
        return all(map(uncertainty.is_settled, contenders)) if self._stops_when_settled else not contenders

    def next_job(self, waiting: Collection[str]) -> BlockJob | None:
        return self.urgent_job(waiting) or self._begin(self._matches(waiting))

    def urgent_job(self, waiting: Collection[str]) -> BlockJob | None:
        """A first match against the house alone, so that no slow bot can keep a newcomer waiting for a rating."""
        shape = self.league_store.shape
        if not shape.is_anchored or any(filler in waiting for filler in self.fillers):
            return None
        _, contenders = self._contenders(waiting)
        for contender in contenders:
            if not contender.boards:
                lineup = (contender.name, *self.fillers)
                return self._begin([(lineup, shape.length(0))], shape.seconds)
        return None

    def store(self, job: BlockJob, result: Outcome) -> None:
        strikes = self.league_store.store(job, result, _failing(job, result))
        for entry, stats in result.stats.items():
            fault = stats.first_fault
            if fault and stats.is_retired:
                self.league_store.bench(entry, f"It answered no turn at all. It {fault.summary}.", fault.evidence)
            elif fault and strikes.get(entry, 0) >= STRIKES:
                reason = f"It was fined in most deals of {STRIKES} matches running, last for: {fault.kind}."
                self.league_store.bench(entry, reason, "")
        self._capacity.learn(result.stats)
        total = sum(stats.wall_seconds for stats in result.stats.values())
        slow = {entry for entry, stats in result.stats.items() if stats.wall_seconds > _SLOW_SHARE * total}
        self._forgone.update(name for board in job.boards[result.boards :] for name in slow.intersection(board.entries))
        self._end(job, result.boards)

    def blame(self, job: BlockJob, blame: Blame) -> None:
        """Its block is given up. Nothing of it was shown, and its boards are never dealt again."""
        self.league_store.bench(blame.entry, blame.reason, blame.failure.evidence)
        self._end(job, played=0)

    def is_wanted(self, job: BlockJob) -> bool:
        """Not once one of its entries has left."""
        playing = {*self.fillers, *(each.name for each in self.league_store.contenders())}
        return playing.issuperset(job.field.bots)

    def give_up(self, job: BlockJob) -> None:
        self._end(job, played=0)

    def shrink(self, job: BlockJob) -> bool:
        if len(job.field.bots) <= len(job.boards[0].entries):
            return False
        self._capacity.shrink_below(job.field.bots)
        self._end(job, played=0)
        return True

    @property
    def _has_played_enough(self) -> bool:
        return self._boards_left <= 0 or time.monotonic() >= self._deadline

    def _contenders(self, waiting: Collection[str]) -> tuple[Uncertainty, list[Contender]]:
        """With the boards that are under way counted as played."""
        contenders = self.league_store.contenders()
        pending = _boards_of_each(self._under_way)
        ready = [
            each.after(pending[each.name])._replace(forgone=self._forgone[each.name])
            for each in contenders
            if each.name not in waiting
        ]
        return Uncertainty(contenders, self.league_store.terms(), self.league_store.noise), ready

    def _matches(self, waiting: Collection[str]) -> list[tuple[Lineup, int]]:
        if self._has_played_enough:
            return []
        shape = self.league_store.shape
        uncertainty, contenders = self._contenders(waiting)
        fillers = () if any(filler in waiting for filler in self.fillers) else self.fillers
        wanted = next_matches(
            contenders, uncertainty, shape, fillers, self._rng, self._capacity.fits, self._stops_when_settled
        )
        # A short run is shared among the jobs.
        left = min(self._boards_left, max(shape.boards, self._boards_left / self._capacity.jobs))
        matches = []
        for lineup, length in wanted:
            if (boards := int(min(length, left))) < 1:
                break
            matches.append((lineup, boards))
            left -= boards
        return matches

    def _begin(self, matches: Sequence[tuple[Lineup, int]], seconds: float | None = None) -> BlockJob | None:
        if not matches:
            return None
        shape, entries = self.league_store.shape, {name for lineup, _ in matches for name in lineup}
        seconds = seconds or min(self._capacity.seconds(entries, shape.seconds), shape.longest_seconds)
        job = self.league_store.block(matches, min(seconds, self._deadline - time.monotonic()))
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
    lineups = {board.match: board.entries for board in job.boards}
    excess = Counter[str]()
    for chunk in outcome.chunks:
        fines = Totals.from_json(chunk.totals).fines
        for name, fined in zip(lineups[chunk.match], fines, strict=True):
            excess[name] += 2 * (fined // FINE) - ROTATIONS * chunk.boards
    return {name for name, deals in excess.items() if deals > 0}
