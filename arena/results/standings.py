"""The one way to count. Every figure of a table, in a folder or on a site, comes from the same matches here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arena.bots.bundled import HOUSE_BOT
from arena.ratings.estimates import Estimate
from arena.ratings.feeding import Feeding, find_feeding
from arena.ratings.fit import rate
from arena.ratings.matches import Integers, Matches
from arena.ratings.noise import Noise
from arena.ratings.strengths import METHOD, Method, Strengths
from arena.referee.boards import Seating
from arena.referee.chunks import Totals
from arena.rules import FINE, Rules

Mark = Literal["benched", "retired", "disqualified", "out"]
_COUNTS = ("deals", "chips", "bid", "made", "faults", "fines")


class Competitor(NamedTuple):
    """An entry, as far as its row is concerned."""

    name: str
    is_filler: bool = False
    mark: Mark | None = None

    @property
    def has_place(self) -> bool:
        return not self.is_filler and self.mark in (None, "benched")


class Tallies(NamedTuple):
    """The sums of many matches, with a row for each and a column for each place in it."""

    entries: Integers
    boards: Integers
    sums: Integers
    """Each place's chips, and then each one's fines."""
    products: Integers
    bid: Integers
    made: Integers
    seating: Seating

    @staticmethod
    def of(matches: Iterable[tuple[Sequence[int], Totals]], seating: Seating = Seating.ROTATIONS) -> "Tallies":
        return Tallies.from_rows([Tallies.row(entries, totals) for entries, totals in matches], seating)

    @staticmethod
    def row(entries: Sequence[int], totals: Totals) -> list[int]:
        tally = totals.tally
        return [*entries, tally.boards, *tally.sums, *tally.products, *totals.bid, *totals.made]

    @staticmethod
    def from_rows(rows: ArrayLike, seating: Seating = Seating.ROTATIONS) -> "Tallies":
        places = seating.entry_count
        widths = np.cumsum([places, 1, 2 * places, 4 * places**2, places, places])
        numbers = np.array(rows, dtype=np.int64).reshape(-1, widths[-1])
        entries, boards, sums, products, bid, made = np.split(numbers, widths[:-1], axis=1)
        return Tallies(entries, boards[:, 0], sums, products, bid, made, seating)

    def where(self, is_kept: np.ndarray) -> "Tallies":
        entries, boards, sums, products, bid, made = (column[is_kept] for column in self[:-1])
        return Tallies(entries, boards, sums, products, bid, made, self.seating)

    def rated(self, count: int) -> Matches:
        """The same matches as the fit takes them, among `count` entries. A comparison's match is not rated."""
        return (
            Matches.from_rows(count, np.column_stack(self[:4]))
            if self.seating is Seating.ROTATIONS
            else Matches.of(count, [])
        )


@dataclass
class Standing:
    """A row of the table. docs/ratings.md explains each figure."""

    rank: int | None
    """Only entrants who are still in the competition have one."""
    name: str
    rating: float | None
    low: float | None
    high: float | None
    deals: int = 0
    chips: int = 0
    """Won at the table, before fines."""
    bid: int = 0
    made: int = 0
    faults: int = 0
    """The deals in which it was fined."""
    fines: int = 0
    best_rank: int | None = None
    worst_rank: int | None = None
    beats_next: float | None = None
    """The chance that it is truly stronger than the line below."""
    group: int | None = None
    """Ratings can be compared only within a group. An entry that has not played is in none."""
    filler: bool = False
    mark: Mark | None = None
    stage: int = 1
    """The stage whose deals the figures count. A run that is not in stages has one."""


@dataclass(frozen=True)
class HeadToHead:
    """The difference between two ratings."""

    first: str
    second: str
    difference: float | None
    low: float | None
    high: float | None
    chance: float | None
    """That the first is truly the stronger."""


class Fit:
    """The ratings and counts of some matches. A comparison's entries have counts but no ratings."""

    def __init__(
        self,
        competitors: Sequence[Competitor],
        tallies: Tallies,
        rules: Rules,
        zero: int | None = None,
        method: Method = METHOD,
    ) -> None:
        """`zero` is an entry to measure the rest from, in place of the typical one."""
        counts = _counts(len(competitors), tallies)
        self._matches = tallies.rated(len(competitors))
        self._strengths = Strengths(self._matches, Noise.of(rules), method)
        self._ratings = rate(self._strengths)
        self._zero = zero
        self.rows = [self._row(index, each, counts[index]) for index, each in enumerate(competitors)]
        """In the order of `competitors`."""
        fillers = [index for index, each in enumerate(competitors) if each.is_filler]
        lines = [index for index, each in enumerate(competitors) if not each.is_filler]
        self.all_rows = list(self.rows)
        """The same, followed by the one line that stands for the fillers, if there are several."""
        if len(fillers) > 1:
            # Copies of one program differ only by luck, so people are shown their mean.
            self._ratings = self._ratings.with_mean_of(fillers)
            merged = Competitor(f"{HOUSE_BOT} x{len(fillers)}", is_filler=True)
            self.all_rows.append(self._row(len(competitors), merged, counts[fillers].sum(axis=0)))
            fillers = [len(competitors)]
        self._lines = self._best_first(lines + fillers)
        self._entries = self._best_first(range(len(competitors)))
        self._place([index for index in self._entries if competitors[index].has_place])
        self._note_leads_and_groups({*fillers, *(index for index in lines if competitors[index].has_place)})

    @property
    def entries(self) -> list[Standing]:
        """A row for each entry, best first."""
        return [self.all_rows[index] for index in self._entries]

    @property
    def lines(self) -> list[Standing]:
        """The same as people are shown them, with the fillers as one."""
        return [self.all_rows[index] for index in self._lines]

    def head_to_head(self, first: int, second: int) -> HeadToHead:
        """Compare two of `all_rows`."""
        difference, chance = self._ratings.difference(first, second), self._ratings.chance(first, second)
        return HeadToHead(self.all_rows[first].name, self.all_rows[second].name, *difference, chance)

    def feeding(self) -> list[Feeding]:
        """The pairs of `rows` that seem to work together, with their matches numbered as in the tallies."""
        strengths = self._strengths
        if strengths.method != METHOD:
            strengths = Strengths(self._matches, strengths.noise)
        return find_feeding(strengths, [not row.filler for row in self.rows])

    def _row(self, index: int, competitor: Competitor, counts: Integers) -> Standing:
        if self._zero is None:
            estimate = self._ratings.rating(index)
        else:
            estimate = Estimate(0, None, None) if index == self._zero else self._ratings.difference(index, self._zero)
        figures = dict(zip(_COUNTS, counts.tolist(), strict=True))
        return Standing(None, competitor.name, *estimate, **figures, filler=competitor.is_filler, mark=competitor.mark)

    def _best_first(self, indices: Iterable[int]) -> list[int]:
        rows = self.all_rows
        return sorted(sorted(indices), key=lambda index: (rows[index].rating is None, -(rows[index].rating or 0)))

    def _place(self, placed: Sequence[int]) -> None:
        above = None
        ranges = self._ratings.among(placed).rank_ranges() if placed else []
        for position, (index, ranks) in enumerate(zip(placed, ranges, strict=True), 1):
            row = self.rows[index]
            row.rank = above.rank if above and above.rating == row.rating else position
            row.best_rank, row.worst_rank = ranks
            above = row

    def _note_leads_and_groups(self, in_the_running: set[int]) -> None:
        for above, below in pairwise(index for index in self._lines if index in in_the_running):
            self.all_rows[above].beats_next = self._ratings.chance(above, below)
        groups: dict[int, int] = {}
        for index in (*self._entries, *self._lines):
            if self.all_rows[index].rating is not None:
                self.all_rows[index].group = groups.setdefault(self._ratings.groups[index], len(groups) + 1)


def error_of(low: float | None, high: float | None) -> float | None:
    """Half the width of an interval."""
    return None if low is None or high is None else (high - low) / 2


def _counts(count: int, tallies: Tallies) -> Integers:
    """For each entry, the figures that `_COUNTS` names."""
    places = tallies.seating.entry_count
    deals = tallies.boards[:, None] * np.array(tallies.seating.deals_by_place)
    chips, fines = tallies.sums[:, :places], tallies.sums[:, places:]
    columns = (deals, chips, tallies.bid, tallies.made, fines // FINE, fines)
    return np.column_stack([np.bincount(tallies.entries.ravel(), each.ravel(), count) for each in columns]).astype(int)
