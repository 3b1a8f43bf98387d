"""What the coordinator needs of a format."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any

from arena.execution.jobs import Job
from arena.execution.retries import Blame


class Format(ABC):
    """A source of jobs, and the place where their results go. Failures are the coordinator's to deal with."""

    @abstractmethod
    def next_job(self, waiting: Collection[str]) -> Job | None:
        """One that needs none of the `waiting` entries. An error whose `entry` is set makes only that entry wait."""

    def urgent_job(self, waiting: Collection[str]) -> Job | None:
        """One that is worth starting though every place is taken."""
        return None

    @abstractmethod
    def store(self, job: Job, result: Any) -> None:
        """If this raises it is called again with the same result, which must not then be counted twice."""

    @abstractmethod
    def blame(self, job: Job, blame: Blame) -> Job | None:
        """Deal with the entry that a job keeps failing for. Returns a job to do in its place, if any."""

    def is_wanted(self, job: Job) -> bool:
        """Asked before a job that has failed is tried again."""
        return True

    def shrink(self, job: Job) -> bool:
        """Take back a job that ran the machine out of memory, if its work can be done in smaller ones."""
        return False

    @property
    def is_done(self) -> bool:
        return False

    @property
    def fillers(self) -> Collection[str]:
        """The entries that are at so many tables that other bots' failures must not make them wait."""
        return ()
