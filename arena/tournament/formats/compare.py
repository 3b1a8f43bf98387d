"""Two bots on the same seats of the same boards, until there is a verdict."""

from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.execution.jobs import BlockJob, Job, Outcome
from arena.results.comparison import ComparisonReader
from arena.results.store import Results
from arena.tournament.backlog import MAX_BOARDS
from arena.tournament.formats.round_robin import RoundRobin

_FIRST_BLOCK = 480


class Compare(RoundRobin):
    """A schedule of one long match, which stops early."""

    def __init__(self, results: Results, field: Field, capacity: Capacity) -> None:
        self._reader = ComparisonReader(results)
        self._reader.end_at_verdict()
        super().__init__(results, field, capacity)
        self._fitted = MAX_BOARDS
        """About how many boards a block has time for."""

    @property
    def is_done(self) -> bool:
        return self._reader.has_ended or super().is_done

    def store(self, job: Job, result: Outcome) -> None:
        assert isinstance(job, BlockJob)
        # The verdict first: storing a block again does no harm, but counting it again would.
        self.results.add(result)
        self._reader.end_at_verdict()
        if self._reader.has_ended:
            return
        super().store(job, result)
        if 0 < result.boards < len(job.boards):
            self._fitted = result.boards
        elif result.boards >= self._fitted:
            self._fitted += result.boards // 8 + 1

    def _block_size(self) -> int:
        """Boards are read in order, and all that is played beyond the verdict is wasted."""
        taken_so_far = self.results.plan.boards_per_match - self._backlog.boards
        return min(super()._block_size(), self._fitted, max(_FIRST_BLOCK, taken_so_far // self._capacity.jobs))
