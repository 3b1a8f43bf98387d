"""The format that plays a list of branches, shared out among jobs so that no process meets a board twice."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from math import ceil

from arena.errors import ArenaError
from arena.execution.capacity import Capacity
from arena.execution.field import Field
from arena.execution.jobs import BranchJob, BranchOutcome
from arena.execution.retries import Blame
from arena.referee.branches import Branch, Branched
from arena.referee.records import FirstFault
from arena.tournament.formats.base import Format

_MOST_BRANCHES_IN_A_JOB = 10_000


class Branches(Format[BranchJob, BranchOutcome]):
    """Branches is a format that plays a list of branches, and keeps the results in memory.

    A branch is a recorded deal played again with another bot in one seat, as `referee/branches.py` explains. `whole`
    names the entries that cannot join a deal in the middle. Any other entry that is found unable to is added to it.
    """

    def __init__(self, branches: Sequence[Branch], field: Field, capacity: Capacity, whole: set[str]) -> None:
        self._branches, self._field, self._capacity, self._whole = branches, field, capacity, whole
        self._waiting = deque(self._shares())
        self._running: dict[BranchJob, list[int]] = {}
        self.failure: ArenaError | None = None
        """This is set if a bot was blamed, which ends the format early. The caller should then raise it."""
        self.played: dict[int, Branched] = {}
        """This maps the index of each finished branch to its result."""
        self.first_faults: dict[str, FirstFault] = {}
        """This maps each entry that failed to its first fault."""

    @property
    def is_done(self) -> bool:
        return self.failure is not None or len(self.played) == len(self._branches)

    def next_job(self, waiting: Collection[str]) -> BranchJob | None:
        if not self._waiting:
            return None
        branches = [self._branches[index] for index in self._waiting[0]]
        names = {name for branch in branches for name in branch.entries}
        job = BranchJob(self._field.only(names), branches, self._whole & names)
        self._running[job] = self._waiting.popleft()
        return job

    def store(self, job: BranchJob, result: BranchOutcome) -> None:
        self.played.update(zip(self._running.pop(job), result.branches, strict=True))
        self._capacity.learn(result.stats)
        self._whole.update(name for name, stats in result.stats.items() if stats.needs_whole_deals)
        for name, stats in result.stats.items():
            if fault := stats.first_fault:
                self.first_faults[name] = min(fault, self.first_faults.get(name, fault))

    def blame(self, job: BranchJob, blame: Blame) -> None:
        self.failure = ArenaError(f'bot "{blame.entry}" {blame.failure.summary}')

    def _shares(self) -> Iterator[list[int]]:
        """Yield the indices of the branches for each job, with no board twice in a job.

        The first branch of every board is in generation 0, the second in generation 1, and so on. Each generation is
        split among its share of the workers. Earlier generations are larger, so the largest work starts first.
        """
        met = Counter[bytes]()
        generations: defaultdict[int, list[int]] = defaultdict(list)
        for index, branch in enumerate(self._branches):
            # A board is known by its cards if they were set, since a comparison plays a set board under four numbers.
            cards = branch.board.layout.pack if branch.board.layout else branch.board.key
            generations[met[cards]].append(index)
            met[cards] += 1
        for indices in generations.values():
            jobs = round(self._capacity.jobs * len(indices) / len(self._branches))
            size = ceil(len(indices) / max(jobs, ceil(len(indices) / _MOST_BRANCHES_IN_A_JOB)))
            for start in range(0, len(indices), size):
                yield from self._within_memory(indices[start : start + size])

    def _within_memory(self, indices: Sequence[int]) -> Iterator[list[int]]:
        """Split a job's branches further wherever their entries would not fit in memory together."""
        share, entries = list[int](), set[str]()
        for index in indices:
            names = self._branches[index].entries
            if share and not names <= entries and not self._capacity.fits(entries | names):
                yield share
                share, entries = [], set()
            share.append(index)
            entries |= names
        yield share
