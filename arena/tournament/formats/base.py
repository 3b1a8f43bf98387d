"""The interface between a format and the coordinator."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, Generic, TypeVar

from arena.execution.jobs import Job
from arena.execution.retries import Blame

JobT = TypeVar("JobT", bound=Job)
ResultT = TypeVar("ResultT")


class Format(ABC, Generic[JobT, ResultT]):
    """A Format makes jobs, stores their results, and says when the work is done. The coordinator handles failures.

    Each job that a format makes comes back to it once: through `store`, `blame`, `give_up`, or a `shrink` that returns
    true. The exception is a job that is still under way when the format is done. `is_done`, `is_wanted` and `fillers`
    are questions, which may be asked at any time and must change nothing.
    """

    @abstractmethod
    def next_job(self, waiting: Collection[str]) -> JobT | None:
        """Return a job that needs none of the `waiting` entries, or None if there is no such job now.

        If this raises an error whose `entry` is set, only that entry is made to wait, and not the whole format.
        """

    def urgent_job(self, waiting: Collection[str]) -> JobT | None:
        """Return a job that is worth starting even though every ordinary place is taken, if there is such a job."""
        return None

    @abstractmethod
    def store(self, job: JobT, result: ResultT) -> None:
        """Keep a job's result. If this raises, it is called again, and must not then count the result twice."""

    @abstractmethod
    def blame(self, job: JobT, blame: Blame) -> JobT | None:
        """Deal with the entry that keeps making a job fail. Return a job to do in place of the failed job, if any."""

    def is_wanted(self, job: JobT) -> bool:
        """Return whether a job that has failed should be tried again. If not, the coordinator calls `give_up`."""
        return True

    def give_up(self, job: JobT) -> None:
        """Forget a job that is no longer wanted, and so will have no result."""

    def shrink(self, job: JobT) -> bool:
        """Take back a job that ran the machine out of memory, if smaller jobs can do its work. Return whether so."""
        return False

    @property
    def is_done(self) -> bool:
        """Whether the format has no more work, now or later."""
        return False

    @property
    def fillers(self) -> Collection[str]:
        """The entries that are at so many tables that other bots' failures must not make them wait."""
        return ()


AnyFormat = Format[Any, Any]
