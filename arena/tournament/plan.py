"""What a run is to play. With the bots' snapshots, it decides every deal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count
from math import comb

from arena.errors import InputError
from arena.limits import Limits
from arena.referee.boards import ROTATIONS, board_key
from arena.referee.table import Board
from arena.rules import Rules

MAX_MATCHES = 100_000


@dataclass(frozen=True)
class Entry:
    name: str
    source: str
    digest: str
    """Of its snapshot. Empty for a bot that was attached."""


@dataclass(frozen=True)
class Plan:
    seed: str
    variants: tuple[str, ...]
    values: dict[str, int]
    limits: Limits
    sandbox: str
    entries: tuple[Entry, ...]
    matches: tuple[tuple[int, int, int, int], ...]
    """The four entries of each, as indices."""
    boards_per_match: int

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.variants, self.values)

    @property
    def deals(self) -> int:
        return len(self.matches) * self.boards_per_match * ROTATIONS

    @property
    def unrated(self) -> str | None:
        """Why the results prove nothing, if the run was one for debugging."""
        if not all(entry.digest for entry in self.entries):
            return "an attached bot saw every rotation of each board"
        return None if self.limits.clock else "the clock was off"

    def names(self, match: int) -> tuple[str, ...]:
        return tuple(self.entries[index].name for index in self.matches[match])

    def boards(self, match: int, numbers: Iterable[int]) -> list[Board]:
        names = self.names(match)
        return [Board(match, number, board_key(self.seed, match, number), names) for number in numbers]


def all_tables(entries: int) -> tuple[tuple[int, int, int, int], ...]:
    if comb(entries, 4) > MAX_MATCHES:
        raise InputError(f"{entries} bots make {comb(entries, 4):,} tables, and a run has {MAX_MATCHES:,} at most")
    return tuple(combinations(range(entries), 4))


def entry_names(names: Sequence[str]) -> list[str]:
    """Make repeated names distinct, even on a disk that ignores case, without taking one that another bot has."""
    given = {name.casefold() for name in names}
    used: set[str] = set()
    distinct = []
    for name in names:
        if name.casefold() in used:
            numbered = (f"{name}-{number}" for number in count(2))
            name = next(other for other in numbered if other.casefold() not in used and other.casefold() not in given)
        used.add(name.casefold())
        distinct.append(name)
    return distinct
