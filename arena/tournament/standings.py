"""The ratings table of a run."""

from dataclasses import dataclass

from arena.ratings.fit import rate
from arena.referee.boards import ROTATIONS
from arena.rules import FINE, Contract
from arena.tournament.store import Results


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


@dataclass(frozen=True)
class Standings:
    standings: list[Standing]
    """Best first."""
    deals: int
    deals_planned: int
    unrated: str | None = None


def standings_of(results: Results) -> Standings:
    plan, totals = results.plan, results.totals()
    # A solo that is lost instead of made.
    swing = 6 * plan.rules.values[Contract.SOLO]
    ratings = rate(len(plan.entries), [(plan.matches[match], each.tally) for match, each in totals], swing)
    rows = [Standing(0, entry.name, *rating) for entry, rating in zip(plan.entries, ratings, strict=True)]
    for match, each in totals:
        for place, index in enumerate(plan.matches[match]):
            row = rows[index]
            row.deals += each.tally.boards * ROTATIONS
            row.chips += each.tally.sums[place]
            row.bid += each.bid[place]
            row.made += each.made[place]
            row.fines += each.tally.sums[4 + place]
            row.faults = row.fines // FINE

    rows.sort(key=lambda row: (row.rating is None, -(row.rating or 0)))
    for index, row in enumerate(rows):
        row.rank = rows[index - 1].rank if index and rows[index - 1].rating == row.rating else index + 1
    return Standings(rows, sum(each.tally.boards for _, each in totals) * ROTATIONS, plan.deals, plan.unrated)
