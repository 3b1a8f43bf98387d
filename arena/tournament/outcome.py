"""A played block, made ready to store. Workers do the packing, so that the coordinator keeps up with any number."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.referee.block import Block, play_block
from arena.referee.records import Conduct
from arena.referee.rotations import Progress
from arena.tournament.stretch import Stretch, pack


class Outcome(NamedTuple):
    stretches: Sequence[Stretch]
    conduct: Mapping[str, Conduct]
    logs: Mapping[str, bytes]

    @property
    def boards(self) -> int:
        return sum(stretch.boards for stretch in self.stretches)


def outcome_of(block: Block, progress: Progress) -> Outcome:
    played = play_block(block, progress)
    return Outcome(list(pack(played.boards)), played.conduct, played.logs)
