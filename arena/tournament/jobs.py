"""What a worker can be asked to do. A job and its result are plain values, and a job can be done again."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.bots.failures import Retired
from arena.bots.snapshot import size_of
from arena.bots.workshop import BadBuild
from arena.referee.block import Block, play_block
from arena.referee.checkup import Checkup, check_up
from arena.referee.notices import Notify
from arena.referee.records import Conduct
from arena.referee.rotations import Progress
from arena.referee.session import Conditions
from arena.referee.table import Board
from arena.referee.trial import BadStart
from arena.sandbox.output import Output
from arena.tournament.field import Field
from arena.tournament.stretch import Stretch, pack

_CHECK_LOG_BYTES = 256 * 1024


@dataclass(frozen=True, eq=False)
class Job(ABC):
    field: Field

    @abstractmethod
    def run(self, progress: Progress, notify: Notify) -> object: ...


class Outcome(NamedTuple):
    """A played block. Workers do the packing, so that the coordinator keeps up with any number of them."""

    stretches: Sequence[Stretch]
    conduct: Mapping[str, Conduct]
    logs: Mapping[str, bytes]

    @property
    def boards(self) -> int:
        return sum(stretch.boards for stretch in self.stretches)


@dataclass(frozen=True, eq=False)
class BlockJob(Job):
    boards: Sequence[Board]
    seconds: float
    retired: Mapping[str, Retired] = dataclasses.field(default_factory=dict)

    def run(self, progress: Progress, notify: Notify) -> Outcome:
        played = play_block(Block(self.boards, *self.field.make_ready(), self.seconds, self.retired), progress, notify)
        return Outcome(list(pack(played.boards)), played.conduct, played.logs)


class TrialJob(Job):
    """Builds and starts each bot."""

    def run(self, progress: Progress, notify: Notify) -> None:
        self.field.make_ready().try_starting()


class Checked(NamedTuple):
    findings: tuple[Checkup, Conditions] | str
    """Or why the bot did not get as far as its first turn."""
    log: bytes = b""
    size: int = 0
    """In bytes, once built."""


class CheckJob(Job):
    """What `arena check` does, for a field of one."""

    def run(self, progress: Progress, notify: Notify) -> Checked:
        output, size = Output(_CHECK_LOG_BYTES), 0
        try:
            ready = self.field.make_ready(output=output)
            ((name, program),) = ready.programs.items()
            size = size_of(program.folder)
            ready.try_starting()
        except (BadBuild, BadStart) as error:
            return Checked(str(error), output.kept(), size)
        checkup = check_up(name, program, ready.conditions, output)
        return Checked((checkup, ready.conditions), output.kept(), size)
