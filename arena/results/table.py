"""The table of a results folder."""

from collections.abc import Mapping
from dataclasses import dataclass

from arena.ratings.settling import Contender, Doubts
from arena.referee.boards import ROTATIONS
from arena.results.final import marks_of
from arena.results.plan import LeaguePlan
from arena.results.standings import Competitor, Fit, Standing, Tallies, error_of
from arena.results.store import Results


@dataclass(frozen=True)
class LeagueState:
    """How far a league is from being settled."""

    margin: float | None
    cap: int
    """In deals for each entry."""
    unsettled: list[str]


@dataclass(frozen=True)
class Standings:
    """What `arena standings` prints."""

    standings: list[Standing]
    """A row for each entry, best first."""
    deals: int
    deals_planned: int
    unrated: str | None = None
    fillers: Standing | None = None
    """If several entries only fill the table: the mean of their ratings, and the sums of their counts."""
    league: LeagueState | None = None

    @property
    def lines(self) -> list[Standing]:
        """The rows as people are shown them, with the fillers as one."""
        if not self.fillers:
            return self.standings
        rows = [*(row for row in self.standings if not row.filler), self.fillers]
        return sorted(rows, key=lambda row: (row.rating is None, -(row.rating or 0)))


class FolderFit(Fit):
    """Of the deals stored so far."""

    def __init__(self, results: Results, marks: Mapping[str, str] | None = None) -> None:
        """`marks` says who is a "filler" or "disqualified" in a final, in place of what its own file says."""
        plan, totals = results.plan, results.totals()
        marks = {**plan.marks, **(marks_of(results.folder) if marks is None else marks)}
        # A league has fillers ready, which may never be needed.
        seated = {index for match in plan.matches for index in match}
        listed = [index for index, entry in enumerate(plan.entries) if index in seated or not entry.is_filler]
        position = {index: at for at, index in enumerate(listed)}
        competitors = [_competitor(plan.entries[index].name, plan.entries[index].is_filler, marks) for index in listed]
        matches = (([position[index] for index in plan.matches[match]], each) for match, each in totals.items())
        super().__init__(competitors, Tallies.of(matches, plan.places), plan.rules)

        deals = sum(each.tally.boards for each in totals.values()) * plan.rotations
        fillers = next((line for line in self.lines if line.filler and line not in self.rows), None)
        league = self._league_state(plan) if isinstance(plan, LeaguePlan) else None
        self.standings = Standings(self.entries, deals, results.deals_planned(), plan.unrated, fillers, league)

    @property
    def contenders(self) -> list[Contender]:
        rows = (row for row in self.rows if not (row.filler or row.mark))
        return [Contender(row.name, row.deals // ROTATIONS, row.rating, error_of(row.low, row.high)) for row in rows]

    def _league_state(self, plan: LeaguePlan) -> LeagueState:
        doubts = Doubts(self.contenders, plan.terms)
        unsettled = [each.name for each in self.contenders if not doubts.is_settled(each)]
        return LeagueState(plan.terms.margin, plan.terms.cap * ROTATIONS, unsettled)


def standings_of(results: Results) -> Standings:
    return FolderFit(results).standings


def _competitor(name: str, is_filler: bool, marks: Mapping[str, str]) -> Competitor:
    mark = marks.get(name)
    return Competitor(name, True) if is_filler or mark == "filler" else Competitor(name, False, mark)  # type: ignore[arg-type]
