"""What a run is to play. With the bots' snapshots, it decides every deal."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, FailFast, Field

from arena.bots.parameters import read_parameters
from arena.bots.snapshot import Snapshot
from arena.errors import ArenaError
from arena.execution.settings import Settings
from arena.limits import Limits
from arena.ratings.settling import Terms
from arena.referee.boards import ARMS, ROTATIONS, Layout, board_key
from arena.referee.chunks import MAX_BOARDS
from arena.referee.table import Board
from arena.rules import SEATS, STANDARD, Contract, Deal, Rules, RulesError


class Kind(StrEnum):
    """The sort of run that a plan is for. Each is played by a format of its own."""

    ROUND_ROBIN = "round_robin"
    COMPARISON = "comparison"
    LEAGUE = "league"


@dataclass(frozen=True)
class Entry:
    """One bot under one name."""

    name: str
    source: str
    digest: str
    """Of its snapshot. Empty for a bot that was attached."""
    is_filler: bool = False
    """Whether it is there only to fill a table."""
    parameters: str = ""
    """Those that followed the bot's name."""

    def __post_init__(self) -> None:
        # Both become parts of paths, and a results folder may come from anyone.
        if re.search(r"[/\\\0]", self.name) or not re.fullmatch("[0-9a-f]*", self.digest):
            raise ValueError("an entry has a name or a hash that cannot be")
        read_parameters(self.parameters)

    @staticmethod
    def of(name: str, bot: Snapshot | str, is_filler: bool = False) -> "Entry":
        """In place of a snapshot, an attached bot has its address."""
        if isinstance(bot, str):
            return Entry(name, bot, "")
        return Entry(name, bot.source, bot.digest, is_filler, bot.parameters)


@dataclass(frozen=True)
class Plan:
    """What a folder's run.json holds."""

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
    """The difference that a comparison takes to be too small to matter, in chips per 100 deals."""
    packages: Annotated[tuple[str, ...], FailFast()] = ()
    set_boards: Annotated[tuple[str, ...], FailFast()] = ()
    """If a person chose the boards: each as a deal's text. A comparison plays them all in each seat."""
    test: Literal[1, 2] = 1
    """The version of the sequential test that a comparison began with, and keeps."""
    within: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """If set, a comparison goes on until its interval is this many chips per 100 deals to either side."""
    kind: Kind = Kind.ROUND_ROBIN

    def __post_init__(self) -> None:
        size, known = self.places, set(range(len(self.entries)))
        if not (self.matches or self.kind is Kind.LEAGUE) or any(
            len(table) != size or len(known & set(table)) != size for table in self.matches
        ):
            raise ValueError("the schedule does not fit the entries")
        if self.is_paired and self.margin is None:
            raise ValueError("a comparison has no margin")
        if len({entry.name for entry in self.entries}) < len(self.entries):
            raise ValueError("two entries have one name")
        if self.set_boards and len(self.set_boards) * (len(SEATS) if self.is_paired else 1) != self.boards_per_match:
            raise ValueError("the set boards do not fit the schedule")

    @staticmethod
    def of(
        settings: Settings,
        entries: Iterable[Entry],
        matches: Iterable[tuple[int, ...]],
        boards_per_match: int,
        seed: str = "",
        sandbox: str = "",
        layouts: Sequence[Layout] = (),
        **particulars: Any,
    ) -> "Plan":
        """Make the plan of a new run. `particulars` are its kind, and the fields that only that kind has."""
        schedule = {"entries": tuple(entries), "matches": tuple(matches), "boards_per_match": boards_per_match}
        set_boards = tuple(str(layout.deal(0, STANDARD)) for layout in layouts)
        fields = {"test": 2, **schedule, **particulars, **_stored(settings)}
        return Plan(seed=seed, sandbox=sandbox, set_boards=set_boards, **fields)

    @property
    def settings(self) -> Settings:
        return Settings(self.rules, self.limits, self.packages)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.variants, self.values)

    @property
    def is_paired(self) -> bool:
        """Whether each board is played once by each of two bots, in place of four rotations."""
        return self.kind is Kind.COMPARISON

    @property
    def places(self) -> int:
        """The entries in a match."""
        return 5 if self.is_paired else 4

    @property
    def marks(self) -> dict[str, str]:
        """The entries that no longer play, with the word for why."""
        return {}

    @property
    def lengths(self) -> Sequence[int]:
        """The boards of each match."""
        return [self.boards_per_match] * len(self.matches)

    def key(self, match: int, number: int) -> bytes:
        return board_key(self.seed, match, number)

    @property
    def rotations(self) -> int:
        return ARMS if self.is_paired else ROTATIONS

    @cached_property
    def deals(self) -> int:
        return sum(self.lengths) * self.rotations

    @property
    def unrated(self) -> str | None:
        """Why the results prove nothing, if the run was one for debugging."""
        if not all(entry.digest for entry in self.entries):
            return "an attached bot saw every rotation of each board"
        if self.set_boards:
            return "the boards were set by hand"
        return None if self.limits.clock else "the clock was off"

    def names(self, match: int) -> tuple[str, ...]:
        return tuple(self.entries[index].name for index in self.matches[match])

    def boards(self, match: int, numbers: Iterable[int]) -> list[Board]:
        names = self.names(match)
        return [Board(match, each, self.key(match, each), names, self._set_layout(each)) for each in numbers]

    def _set_layout(self, number: int) -> Layout | None:
        """Read only when it is wanted, since reading them all could take seconds whenever a folder is opened."""
        if not self.set_boards:
            return None
        seat, index = divmod(number, len(self.set_boards))
        try:
            layout = Layout.set_as(Deal.parse(self.set_boards[index]))
        except RulesError as error:
            raise ArenaError(f"set board {index} in the results is damaged: {error}") from None
        return layout._replace(seat=seat) if self.is_paired else layout


def _with_kind(stored: Any) -> Any:
    """Add the kind to a plan from before format 4, which names none. Only a comparison then had a margin."""
    if isinstance(stored, dict) and "kind" not in stored and stored.get("margin") is not None:
        return stored | {"kind": Kind.COMPARISON}
    return stored


StoredPlan = Annotated[Plan, BeforeValidator(_with_kind)]


@dataclass(frozen=True)
class Member:
    """What a league knows of an entry."""

    family: str
    """The name that its versions share."""
    added: Annotated[float, Field(ge=0, lt=2**35)]
    """In seconds since 1970."""
    mark: Literal["retired", "benched"] | None = None
    reason: str = ""
    strikes: int = 0


@dataclass(frozen=True, kw_only=True)
class LeaguePlan(Plan):
    """A league as it stands at one moment. Its matches are those that have been played."""

    kind: Kind = Kind.LEAGUE
    terms: Terms
    members: tuple[Member, ...]
    """One for each entry."""
    draws: tuple[int, ...]
    """For each match, the number from which its boards come. It is chosen before the match has a number."""
    played: tuple[Annotated[int, Field(gt=0, le=MAX_BOARDS)], ...]
    """The boards of each match."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.draws)) < len(self.matches):
            raise ValueError("two matches have the same boards")

    @staticmethod
    def begun(settings: Settings, fillers: Sequence[Entry], seed: str, sandbox: str, terms: Terms) -> "LeaguePlan":
        members = tuple(Member(entry.name, 0) for entry in fillers)
        shared = {"entries": tuple(fillers), "matches": (), "boards_per_match": MAX_BOARDS, **_stored(settings)}
        return LeaguePlan(seed=seed, sandbox=sandbox, terms=terms, members=members, draws=(), played=(), **shared)

    @property
    def entrants(self) -> list[tuple[Entry, Member]]:
        return [
            (entry, member) for entry, member in zip(self.entries, self.members, strict=True) if not entry.is_filler
        ]

    @property
    def marks(self) -> dict[str, str]:
        return {entry.name: member.mark for entry, member in self.entrants if member.mark}

    @property
    def lengths(self) -> Sequence[int]:
        return self.played

    def key(self, match: int, number: int) -> bytes:
        return board_key(self.seed, self.draws[match], number)


def _stored(settings: Settings) -> dict[str, Any]:
    rules, limits, packages = settings
    values = {str(contract): value for contract, value in rules.host_values.items()}
    return {"variants": tuple(map(str, rules.variants)), "values": values, "limits": limits, "packages": packages}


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
