"""What a worker can be asked to do. A job and its result are plain values, and a job can be done again."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.bots.advice import UnfitBot
from arena.bots.failures import Retired
from arena.bots.snapshot import house_digest, size_of
from arena.execution.field import Field
from arena.limits import MB
from arena.referee.block import Block, PlayerPool, play_block
from arena.referee.bot_process import Conditions
from arena.referee.branches import Branch, Branched, play_branches
from arena.referee.checkup import Checkup, check_up
from arena.referee.chunks import Chunk, pack
from arena.referee.live_deal import Board
from arena.referee.notices import Notify
from arena.referee.records import BotStats
from arena.referee.sitting import OnProgress
from arena.sandbox.output import Output

_CHECK_LOG_BYTES = 256 * 1024
_WORKER_MB = 250


@dataclass(frozen=True, eq=False)
class Job(ABC):
    """Some work for a field's bots."""

    field: Field

    @abstractmethod
    def run(self, progress: OnProgress, notify: Notify) -> object: ...

    def for_entry(self, entry: str) -> "Job":
        """The part of this job that one entry has a hand in."""
        return self

    @property
    def most_bytes(self) -> int:
        """The memory that the job takes if each of its bots uses all that it may."""
        bots = sum(bot.digest != house_digest() for bot in self.field.snapshots.values())
        return MB * (_WORKER_MB + bots * self.field.settings.limits.memory_mb)


class Outcome(NamedTuple):
    """A played block. Workers do the packing, so that the coordinator keeps up with any number of them."""

    chunks: Sequence[Chunk]
    stats: Mapping[str, BotStats]
    logs: Mapping[str, bytes]

    @property
    def boards(self) -> int:
        return sum(chunk.boards for chunk in self.chunks)


@dataclass(frozen=True, eq=False)
class BlockJob(Job):
    """Plays some boards in all their rotations."""

    boards: Sequence[Board]
    seconds: float
    retired: Mapping[str, Retired] = dataclasses.field(default_factory=dict)
    whole: Collection[str] = ()
    hangers: Collection[str] = ()

    def run(self, progress: OnProgress, notify: Notify) -> Outcome:
        block = Block(self.boards, *self.field.make_ready(), self.seconds, self.retired, self.whole, self.hangers)
        played = play_block(block, progress, notify)
        return Outcome(list(pack(played.boards)), played.stats, played.logs)

    def for_entry(self, entry: str) -> "BlockJob":
        boards = [board for board in self.boards if entry in board.entries]
        field = self.field.only({name for board in boards for name in board.entries} - self.retired.keys())
        return dataclasses.replace(self, field=field, boards=boards)


class BranchOutcome(NamedTuple):
    """A job's branches, in order."""

    branches: Sequence[Branched]
    stats: Mapping[str, BotStats]


@dataclass(frozen=True, eq=False)
class BranchJob(Job):
    """Plays branches, each of another board."""

    branches: Sequence[Branch]
    whole: Collection[str]

    def run(self, progress: OnProgress, notify: Notify) -> BranchOutcome:
        programs, conditions = self.field.make_ready()
        whole = set(self.whole)
        with PlayerPool(programs, conditions, {}, notify) as seats:
            played = play_branches(self.branches, conditions.rules, seats.new_player, None, progress, whole)
        return BranchOutcome(played, seats.stats(whole))


class TrialJob(Job):
    """Builds and starts each bot, and says what each was seen to use."""

    def run(self, progress: OnProgress, notify: Notify) -> dict[str, BotStats]:
        return self.field.make_ready().try_starting()


class Checked(NamedTuple):
    """What the check of an upload found."""

    findings: tuple[Checkup, Conditions] | str
    """Or why the bot did not get as far as its first turn."""
    log: bytes = b""
    size: int = 0
    """In bytes, once built."""


class CheckJob(Job):
    """What `arena check` does, for a field of one."""

    @property
    def most_bytes(self) -> int:
        has_build = any(bot.manifest.build for bot in self.field.snapshots.values())
        return max(super().most_bytes, has_build * MB * (_WORKER_MB + self.field.settings.limits.build_mb))

    def run(self, progress: OnProgress, notify: Notify) -> Checked:
        output, size = Output(_CHECK_LOG_BYTES), 0
        try:
            ready = self.field.make_ready(output=output)
            ((name, program),) = ready.programs.items()
            size = size_of(program.folder)
            ready.try_starting()
        except UnfitBot as error:
            return Checked(str(error), output.kept(), size)
        checkup = check_up(name, program, ready.conditions, output)
        return Checked((checkup, ready.conditions), output.kept(), size)
