"""The ratings table of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from arena.ratings.estimates import Estimate, Ratings
from arena.ratings.fit import Matches, rate
from arena.rules import FINE, Contract, Rules
from arena.tournament.plan import Plan
from arena.tournament.store import Results
from arena.tournament.stretch import Totals


@dataclass
class Standing:
    rank: int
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
    best_rank: int = 1
    worst_rank: int = 1
    beats_next: float | None = None
    """The chance that it is truly stronger than the entry below."""
    group: int | None = None
    """Ratings can be compared only within a group. An entry that has not played is in none."""


@dataclass(frozen=True)
class Standings:
    standings: list[Standing]
    """Best first."""
    deals: int
    deals_planned: int
    unrated: str | None = None


@dataclass(frozen=True)
class HeadToHead:
    first: str
    second: str
    difference: float | None
    low: float | None
    high: float | None
    chance: float | None
    """That the first is truly the stronger."""


def swing(rules: Rules) -> int:
    """The chips between a solo made and a solo lost."""
    return 6 * rules.values[Contract.SOLO]


def ranked(names: Sequence[str], ratings: Ratings, zero: int | None = None) -> dict[int, Standing]:
    """Rows without their counts, best first, by the entries' indices. `zero` is an entry to measure the rest from."""
    rows = {}
    for index, (name, ranks) in enumerate(zip(names, ratings.rank_ranges(), strict=True)):
        estimate = ratings.rating(index) if zero is None else ratings.difference(index, zero)
        rows[index] = Standing(1, name, *(Estimate(0, None, None) if index == zero else estimate))
        rows[index].best_rank, rows[index].worst_rank = ranks
    order = sorted(rows, key=lambda index: (rows[index].rating is None, -(rows[index].rating or 0)))
    for position, (above, index) in enumerate(pairwise(order), 2):
        rows[index].rank = rows[above].rank if rows[above].rating == rows[index].rating else position
        rows[above].beats_next = ratings.chance(above, index)
    groups: dict[int, int] = {}
    for index in order:
        if rows[index].rating is not None:
            rows[index].group = groups.setdefault(ratings.groups[index], len(groups) + 1)
    return {index: rows[index] for index in order}


class Fit:
    """The ratings of the deals stored so far. A comparison's entries have counts but no ratings."""

    def __init__(self, results: Results) -> None:
        plan, totals = results.plan, results.totals()
        tallies = [(plan.matches[match], each.tally) for match, each in totals.items() if not plan.is_paired]
        self._ratings = rate(len(plan.entries), Matches.of(tallies), swing(plan.rules))
        rows = ranked([entry.name for entry in plan.entries], self._ratings)
        _add_counts(rows, plan, totals)
        self._order = list(rows.items())
        deals = sum(each.tally.boards for each in totals.values()) * plan.rotations
        planned = len(plan.matches) * results.boards_per_match() * plan.rotations
        self.standings = Standings(list(rows.values()), deals, planned, plan.unrated)

    def head_to_head(self, first: int, second: int) -> HeadToHead:
        """Between two rows of the table, counted from 0."""
        (one, its), (other, others) = self._order[first], self._order[second]
        difference, chance = self._ratings.difference(one, other), self._ratings.chance(one, other)
        return HeadToHead(its.name, others.name, *difference, chance)

    def every_pair(self) -> list[HeadToHead]:
        """Each once, with the higher rated first."""
        return [self.head_to_head(*pair) for pair in combinations(range(len(self._order)), 2)]


def standings_of(results: Results) -> Standings:
    return Fit(results).standings


def _add_counts(rows: Mapping[int, Standing], plan: Plan, totals: Mapping[int, Totals]) -> None:
    for match, each in totals.items():
        entries = plan.matches[match]
        for place, index in enumerate(entries):
            row = rows[index]
            row.deals += each.tally.boards * (1 if plan.is_paired and place < 2 else plan.rotations)
            row.chips += each.tally.sums[place]
            row.bid += each.bid[place]
            row.made += each.made[place]
            row.fines += each.tally.sums[len(entries) + place]
            row.faults = row.fines // FINE
