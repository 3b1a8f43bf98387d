"""The format of a comparison: two bots play the same seats of the same boards until a sequential test ends."""

from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.execution.jobs import BlockJob, Outcome
from arena.results.comparison import ComparisonReader
from arena.results.store import Results
from arena.tournament.backlog import MAX_BOARDS
from arena.tournament.formats.round_robin import RoundRobin

_FIRST_BLOCK, _LEAST_BLOCK = 480, 160
_GROWTH = 3
_LEAST_SHARE_TO_VERDICT, _LEAST_SHARE_TO_WIDTH = 1 / 3, 1 / 16
"""A round of blocks adds at least this share of the boards so far.

The first share is for a comparison that plays until a verdict, whose moment depends on luck. The second is for one that
plays until its interval is narrow enough (`--within`). That moment can be foretold, so the steps can be smaller.
"""


class Compare(RoundRobin):
    """Compare is a round-robin of one long match, which stops as soon as the test of the difference has ended."""

    def __init__(self, results: Results, field: Field, capacity: Capacity) -> None:
        self._reader = ComparisonReader(results)
        self._reader.end_at_verdict()
        super().__init__(results, field, capacity)
        self._fitted = MAX_BOARDS
        """A block has time for about this many boards."""
        self._round_size = self._round_ends = 0
        """A round is one block for each worker. These are the size of its blocks, and the board at which it ends."""

    @property
    def is_done(self) -> bool:
        return self._reader.has_ended or super().is_done

    def store(self, job: BlockJob, result: Outcome) -> None:
        # The steps that may fail come first: on a retry, storing the block again is harmless, but counting it is not.
        self.results.add(result)
        self._reader.end_at_verdict()
        if self._reader.has_ended:
            return
        super().store(job, result)
        if 0 < result.boards < len(job.boards):
            self._fitted = result.boards
        elif result.boards >= self._fitted:
            self._fitted += result.boards // 8 + 1

    def block_size(self) -> int:
        """Choose the next block's size. Each block starts every bot anew, but all play beyond the end is wasted."""
        plan, jobs = self.results.plan, self._capacity.jobs
        taken = plan.boards_per_match - self._backlog.boards
        if self._round_ends <= taken:
            # An early forecast is mostly luck, so it is followed only so far.
            wanted = min(self._reader.test.forecast(), _GROWTH * taken) if self._reader.test.deals else 2 * taken
            least = _LEAST_BLOCK if taken else _FIRST_BLOCK
            share = _LEAST_SHARE_TO_WIDTH if plan.within else _LEAST_SHARE_TO_VERDICT
            self._round_size = max(least, (wanted - taken) // jobs, int(taken * share) // jobs)
            self._round_ends = taken + jobs * self._round_size
        # Set boards come again in each seat, and no process may meet one twice.
        return min(super().block_size(), self._fitted, self._round_size, len(plan.set_boards) or MAX_BOARDS)
