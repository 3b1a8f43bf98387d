"""What a run is to play. With the bots' snapshots, it decides every deal."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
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
from arena.ratings.settling import SettlingTerms
from arena.referee.boards import Layout, Seating, board_key
from arena.referee.chunks import MAX_BOARDS
from arena.referee.live_deal import Board
from arena.rules import SEATS, STANDARD, Contract, Deal, Rules, RulesError

FEWEST_IN_A_STAGE = 12
"""Among fewer, one accomplice would sit at so many of its friend's tables that it could choose the winner."""
MOST_STAGES = 5

_Tables = Annotated[tuple[Annotated[tuple[int, ...], FailFast()], ...], FailFast()]
_Boards = Annotated[int, Field(gt=0, lt=2**31)]


class Kind(StrEnum):
    """The sort of run that a plan is for. Each is played by a format of its own."""

    ROUND_ROBIN = "round_robin"
    COMPARISON = "comparison"
    LEAGUE = "league"
    STAGES = "stages"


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
class Stage:
    """A stage after the first. Its rule is fixed beforehand, and the stage before it decides who plays."""

    size: Annotated[int, Field(ge=FEWEST_IN_A_STAGE, lt=2**20)]
    """So many of the best rated entrants go on to it."""
    matches: _Tables
    """The four entries of each. Those who go on are numbered from 0, in the order of the plan's entries."""
    boards_per_match: _Boards

    def __post_init__(self) -> None:
        if not self.matches or not _are_tables(self.matches, self.size, 4):
            raise ValueError("a stage's schedule does not fit its size")


@dataclass(frozen=True)
class Plan:
    """What a folder's run.json holds."""

    seed: str
    variants: Annotated[tuple[str, ...], FailFast()]
    values: Annotated[dict[str, Any], Field(max_length=len(Contract))]
    limits: Limits
    sandbox: str
    entries: Annotated[tuple[Entry, ...], FailFast()]
    matches: _Tables
    """The four entries of each, as indices. A later stage's matches follow once its cut is made."""
    boards_per_match: _Boards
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
    fit: Literal[1, 2] = 1
    """The method of the fit when the run was planned. A final keeps it, and any other run is rated by the latest."""
    stages: Annotated[tuple[Stage, ...], Field(max_length=MOST_STAGES - 1)] = ()
    """The stages after the first."""
    cuts: Annotated[_Tables, Field(exclude=True)] = ()
    """The entries that went on to each of those, as far as that is known. They are kept with the deals."""
    keys: Annotated[Mapping[tuple[int, int], bytes] | None, Field(exclude=True)] = None
    """In a published copy that has no seed: the key of each board that was played, by its match and number."""

    def __post_init__(self) -> None:
        if not (self.matches or self.kind is Kind.LEAGUE) or not _are_tables(
            self.matches, len(self.entries), self.seating.entry_count
        ):
            raise ValueError("the schedule does not fit the entries")
        if bool(self.stages) != (self.kind is Kind.STAGES) or len(self.cuts) > len(self.stages):
            raise ValueError("the stages do not fit the kind of run")
        if self.kind is Kind.COMPARISON and self.margin is None:
            raise ValueError("a comparison has no margin")
        if len({entry.name for entry in self.entries}) < len(self.entries):
            raise ValueError("two entries have one name")
        repeats = len(SEATS) if self.seating is Seating.ARMS else 1
        if self.set_boards and len(self.set_boards) * repeats != self.boards_per_match:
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
        fields = {"test": 2, "fit": 2, **schedule, **particulars, **_stored(settings)}
        return Plan(seed=seed, sandbox=sandbox, set_boards=set_boards, **fields)

    @property
    def settings(self) -> Settings:
        return Settings(self.rules, self.limits, self.packages)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.variants, self.values)

    @property
    def seating(self) -> Seating:
        """How each board is seated: in a comparison's two arms, or else in four rotations."""
        return Seating.ARMS if self.kind is Kind.COMPARISON else Seating.ROTATIONS

    @property
    def league_entrants(self) -> list[tuple[Entry, "LeagueMember"]]:
        """The bots that were added to a league, each with what the league knows of it. Other runs have none."""
        return []

    @property
    def settling_terms(self) -> SettlingTerms | None:
        """The terms on which a league's entries have played enough. Other runs have a fixed length, and no terms."""
        return None

    @property
    def marks(self) -> dict[str, str]:
        """The entries that no longer play, with the word for why."""
        return {entry.name: member.mark for entry, member in self.league_entrants if member.mark}

    @property
    def lengths(self) -> Sequence[int]:
        """The boards of each match, those of the stages to come included."""
        later = [stage.boards_per_match for stage in self.stages for _ in stage.matches]
        return [self.boards_per_match] * len(self.matches_of(0)) + later

    @property
    def outline(self) -> list[tuple[int, int, int]]:
        """For each stage from the first: its entries, its matches and the boards of one match."""
        later = [(stage.size, len(stage.matches), stage.boards_per_match) for stage in self.stages]
        return [(len(self.entries), len(self.matches_of(0)), self.boards_per_match), *later]

    def matches_of(self, stage: int) -> range:
        """The numbers of one stage's matches. The first stage is 0."""
        sizes = [len(each.matches) for each in self.stages]
        sizes.insert(0, len(self.matches) - sum(sizes[: len(self.cuts)]))
        return range(sum(sizes[:stage]), sum(sizes[: stage + 1]))

    def entries_of(self, stage: int) -> Sequence[int]:
        """The entries in a stage whose cut has been made."""
        return self.cuts[stage - 1] if stage else range(len(self.entries))

    def with_cuts(self, cuts: Sequence[Sequence[int]]) -> "Plan":
        """The plan as it stands once those entries have gone on to each later stage. Raises `ValueError`."""
        matches = list(self.matches[: len(self.matches_of(0))])
        for number, (stage, cut) in enumerate(zip(self.stages, cuts, strict=False)):
            before = cuts[number - 1] if number else range(len(self.entries))
            if len(cut) != stage.size or list(cut) != sorted(set(cut) & set(before)):
                raise ValueError(f"the entries of stage {number + 2} do not fit the plan")
            matches += [tuple(cut[position] for position in table) for table in stage.matches]
        return dataclasses.replace(self, matches=tuple(matches), cuts=tuple(map(tuple, cuts)))

    def key(self, match: int, number: int) -> bytes:
        if self.keys is None:
            return board_key(self.seed, self._draw_of(match), number)
        if (match, number) not in self.keys:
            raise ArenaError(f"match {match}, board {number} was published without its key")
        return self.keys[match, number]

    def _draw_of(self, match: int) -> int:
        return match

    @property
    def rotations(self) -> int:
        return self.seating.deals_per_board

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
        return [
            Board(match, each, self.key(match, each), names, self._set_layout(each), self.seating) for each in numbers
        ]

    def _set_layout(self, number: int) -> Layout | None:
        """Read only when it is wanted, since reading them all could take seconds whenever a folder is opened."""
        if not self.set_boards:
            return None
        seat, index = divmod(number, len(self.set_boards))
        try:
            layout = Layout.set_as(Deal.parse(self.set_boards[index]))
        except RulesError as error:
            raise ArenaError(f"set board {index} in the results is damaged: {error}") from None
        return layout._replace(seat=seat) if self.seating is Seating.ARMS else layout


def _are_tables(tables: Iterable[Sequence[int]], entries: int, places: int) -> bool:
    known = set(range(entries))
    return all(len(table) == len(known.intersection(table)) == places for table in tables)


def _with_kind(stored: Any) -> Any:
    """Add the kind to a plan from before format 4, which names none. Only a comparison then had a margin."""
    if isinstance(stored, dict) and "kind" not in stored and stored.get("margin") is not None:
        return stored | {"kind": Kind.COMPARISON}
    return stored


StoredPlan = Annotated[Plan, BeforeValidator(_with_kind)]


@dataclass(frozen=True)
class LeagueMember:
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
    terms: SettlingTerms
    members: tuple[LeagueMember, ...]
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
    def begun(
        settings: Settings, fillers: Sequence[Entry], seed: str, sandbox: str, terms: SettlingTerms
    ) -> "LeaguePlan":
        members = tuple(LeagueMember(entry.name, 0) for entry in fillers)
        shared = {"entries": tuple(fillers), "matches": (), "boards_per_match": MAX_BOARDS, **_stored(settings)}
        return LeaguePlan(seed=seed, sandbox=sandbox, terms=terms, members=members, draws=(), played=(), **shared)

    @property
    def league_entrants(self) -> list[tuple[Entry, LeagueMember]]:
        return [
            (entry, member) for entry, member in zip(self.entries, self.members, strict=True) if not entry.is_filler
        ]

    @property
    def settling_terms(self) -> SettlingTerms:
        return self.terms

    @property
    def lengths(self) -> Sequence[int]:
        return self.played

    def _draw_of(self, match: int) -> int:
        return self.draws[match]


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
