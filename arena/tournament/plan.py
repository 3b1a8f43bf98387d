"""What a run is to play. With the bots' snapshots, it decides every deal."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Annotated, Any

from pydantic import FailFast, Field

from arena.limits import Limits
from arena.referee.boards import ARMS, ROTATIONS, board_key
from arena.referee.table import Board
from arena.rules import Contract, Rules
from arena.tournament.settings import Settings


@dataclass(frozen=True)
class Entry:
    name: str
    source: str
    digest: str
    """Of its snapshot. Empty for a bot that was attached."""

    def __post_init__(self) -> None:
        # Both become parts of paths, and a results folder may come from anyone.
        if re.search(r"[/\\\0]", self.name) or not re.fullmatch("[0-9a-f]*", self.digest):
            raise ValueError("an entry has a name or a hash that cannot be")


@dataclass(frozen=True)
class Plan:
    seed: str
    variants: Annotated[tuple[str, ...], FailFast()]
    values: Annotated[dict[str, Any], Field(max_length=len(Contract))]
    limits: Limits
    sandbox: str
    entries: Annotated[tuple[Entry, ...], FailFast()]
    matches: Annotated[tuple[Annotated[tuple[int, ...], FailFast()], ...], FailFast()]
    """The four entries of each, as indices."""
    boards_per_match: Annotated[int, Field(gt=0, lt=2**31)]
    margin: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """Set for a comparison, which is one match of five entries, and may stop early. In chips per 100 deals."""
    packages: Annotated[tuple[str, ...], FailFast()] = ()

    def __post_init__(self) -> None:
        size, known = 5 if self.is_paired else 4, set(range(len(self.entries)))
        if not self.matches or any(len(table) != size or len(known & set(table)) != size for table in self.matches):
            raise ValueError("the schedule does not fit the entries")
        if len({entry.name for entry in self.entries}) < len(self.entries):
            raise ValueError("two entries have one name")

    @staticmethod
    def of(
        settings: Settings,
        entries: Iterable[Entry],
        matches: Iterable[tuple[int, ...]],
        boards_per_match: int,
        seed: str = "",
        sandbox: str = "",
        margin: float | None = None,
    ) -> "Plan":
        rules, limits, packages = settings
        variants = tuple(map(str, rules.variants))
        values = {str(contract): value for contract, value in rules.host_values.items()}
        return Plan(
            seed, variants, values, limits, sandbox, tuple(entries), tuple(matches), boards_per_match, margin, packages
        )

    @property
    def settings(self) -> Settings:
        return Settings(self.rules, self.limits, self.packages)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.variants, self.values)

    @property
    def is_paired(self) -> bool:
        return self.margin is not None

    @property
    def rotations(self) -> int:
        return ARMS if self.is_paired else ROTATIONS

    @property
    def deals(self) -> int:
        return len(self.matches) * self.boards_per_match * self.rotations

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
