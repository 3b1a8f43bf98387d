"""Playing a plan to its end. Only the coordinator writes results."""

from collections.abc import Callable

from arena.bots.failures import FaultKind, Retired
from arena.errors import ArenaError, HostError
from arena.referee.boards import ROTATIONS
from arena.tournament.backlog import Backlog
from arena.tournament.comparison import Judge
from arena.tournament.field import Field
from arena.tournament.jobs import BlockJob, Outcome
from arena.tournament.runner import Runner
from arena.tournament.store import Results

BLOCK_SECONDS = 30
STARTS_PER_BLOCK_SECONDS = 10 * ROTATIONS
"""A block lasts at least this many times the slowest start, which keeps starting to a tenth of the time."""
_SHORT_RUN_BOARDS = 128
_PROBE_SECONDS = 10
_TRIES = 3


class Coordinator:
    """Hands out the blocks that `results` lacks, and stores those that come back."""

    def __init__(self, results: Results, field: Field, jobs: int) -> None:
        self._results, self._field = results, field
        self._backlog = Backlog(results.plan, results.unplayed(), jobs)
        self._judge = Judge(results) if results.plan.is_paired else None
        if self._judge:
            self._judge.end_at_verdict()
        # Starting four bots fills two cores, so quick bots finish a short run sooner in one block than in two. Slow
        # ones soon hand the rest back.
        self._is_probing = jobs == 2 and self._backlog.boards <= _SHORT_RUN_BOARDS
        self._conduct = results.conduct()
        self._start_seconds = dict.fromkeys(field.bots, 0.0)
        self.deals_stored = results.plan.deals - self._backlog.boards * results.plan.rotations

    @property
    def is_done(self) -> bool:
        return bool(self._judge and self._judge.has_verdict) or self.deals_stored == self._results.plan.deals

    def next_job(self) -> BlockJob | None:
        if not self._backlog.boards:
            return None
        boards = self._backlog.take(as_many_as_fit=self._is_probing)
        names = {name for board in boards for name in board.entries}
        seconds = max(BLOCK_SECONDS, STARTS_PER_BLOCK_SECONDS * max(self._start_seconds[name] for name in names))
        if self._is_probing:
            self._is_probing, seconds = False, _PROBE_SECONDS
        retired = {name: failure for name in names if (failure := self._retirement(name))}
        return BlockJob(self._field.only(names), boards, seconds, retired)

    def _retirement(self, name: str) -> Retired | None:
        """A bot that was retired from a block, and has answered nothing in any other, is not started again."""
        conduct = self._conduct[name]
        if conduct.is_retired and not conduct.decisions and (fault := conduct.first_fault):
            return Retired(FaultKind(fault.kind), fault.summary, fault.evidence)
        return None

    def store(self, job: BlockJob, outcome: Outcome) -> None:
        self._results.add(outcome)
        self._backlog.give_back(job.boards, outcome.boards)
        self.deals_stored += outcome.boards * self._results.plan.rotations
        self._start_seconds |= {name: conduct.start_seconds for name, conduct in outcome.conduct.items()}
        for name, conduct in outcome.conduct.items():
            self._conduct[name].absorb(conduct)
        if self._judge:
            self._judge.end_at_verdict()

    def give_back(self, job: BlockJob) -> None:
        """Nobody is charged. The block is played again from its start, by processes that have not seen it."""
        self._backlog.give_back(job.boards, played=0)


def play_out(results: Results, field: Field, runner: Runner, progress: Callable[[float], None]) -> None:
    """`progress` is told the number of deals played, stored or not."""
    coordinator = Coordinator(results, field, runner.jobs)
    running = failures = 0
    while not coordinator.is_done:
        while running < runner.jobs and (block := coordinator.next_job()):
            runner.submit(block)
            running += 1
        for job, result in runner.collect(0.1):
            assert isinstance(job, BlockJob)
            running -= 1
            if isinstance(result, ArenaError):
                failures += 1
                if failures >= _TRIES * runner.jobs or not isinstance(result, HostError):
                    raise result
                coordinator.give_back(job)
            elif not coordinator.is_done:
                failures = 0
                coordinator.store(job, result)
        progress(coordinator.deals_stored + runner.deals_under_way())
