"""The table of a results folder."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from arena.ratings.noise import Noise
from arena.ratings.settling import Contender, Uncertainty
from arena.ratings.strengths import METHOD, Method
from arena.referee.boards import ROTATIONS
from arena.referee.chunks import Totals
from arena.results.final import Rulings, rulings_of
from arena.results.plan import Plan
from arena.results.standings import Competitor, Fit, HeadToHead, Standing, Tallies, error_of
from arena.results.store import Results
from arena.results.suspicions import Suspicion

_NO_RULINGS = Rulings({}, {})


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
    """A row for each entry, best first. In a run with stages, each row is from the last stage that its entry played."""
    deals: int
    deals_planned: int
    unrated: str | None = None
    fillers: Standing | None = None
    """If several entries only fill the table: the mean of their ratings, and the sums of their counts."""
    league: LeagueState | None = None
    matches: int = 0
    suspicions: list[Suspicion] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """The disqualified entries whose matches are not counted."""
    stages: list["Standings"] = field(default_factory=list)
    """In a run with stages, the table of each that has begun, from the first."""

    @property
    def lines(self) -> list[Standing]:
        """The rows as people are shown them, with the fillers as one."""
        if not self.fillers:
            return self.standings
        return _best_first([*(row for row in self.standings if not row.filler), self.fillers])


class StageFit(Fit):
    """The fit of one stage's matches. A run that is not in stages has a single one, stage 0."""

    def __init__(
        self, plan: Plan, totals: Mapping[int, Totals], stage: int, method: Method, rulings: Rulings = _NO_RULINGS
    ) -> None:
        self.number, self.left_out = stage + 1, list(rulings.left_out.get(stage + 1, ()))
        scheduled = plan.matches_of(stage)
        self.matches = [
            match for match in totals if match in scheduled and set(self.left_out).isdisjoint(plan.names(match))
        ]
        """The numbers of those that count."""
        self.deals = sum(totals[match].tally.boards for match in totals if match in scheduled) * plan.rotations
        self.deals_planned = sum(plan.lengths[scheduled.start : scheduled.stop]) * plan.rotations
        # A league has fillers ready, which may never be needed.
        seated = {index for match in plan.matches for index in match}
        self.indices = [
            index for index in plan.entries_of(stage) if index in seated or not plan.entries[index].is_filler
        ]
        """For each of `rows`, its entry in the plan."""

        marks, position = {**plan.marks, **rulings.marks}, {index: at for at, index in enumerate(self.indices)}
        competitors = [
            _competitor(plan.entries[index].name, plan.entries[index].is_filler, marks) for index in self.indices
        ]
        matches = (([position[index] for index in plan.matches[match]], totals[match]) for match in self.matches)
        super().__init__(competitors, Tallies.of(matches, plan.seating), plan.rules, method=method)
        for row in self.all_rows:
            row.stage = self.number
        self.positions = {row.name: at for at, row in enumerate(self.all_rows)}

    @property
    def fillers(self) -> Standing | None:
        return self.all_rows[-1] if len(self.all_rows) > len(self.rows) else None

    def standings(self) -> Standings:
        table = Standings(self.entries, self.deals, self.deals_planned, fillers=self.fillers, matches=len(self.matches))
        return dataclasses.replace(table, left_out=self.left_out)

    def suspicions(self) -> list[Suspicion]:
        names = [row.name for row in self.rows]
        return [Suspicion.of(each, names, self.matches, self.number) for each in self.feeding()]


class FolderFit:
    """The fits of the deals stored so far, and the one order that they give."""

    def __init__(self, results: Results, rulings: Rulings | None = None) -> None:
        """`rulings` are for a final, and take the place of any that were published with it."""
        self._plan = plan = results.plan
        self._deals_planned, totals = results.deals_planned(), results.totals()
        rulings = rulings or rulings_of(results.folder)
        method = plan.fit if rulings or plan.stages else METHOD
        begun = [
            stage for stage in range(1, len(plan.cuts) + 1) if not totals.keys().isdisjoint(plan.matches_of(stage))
        ]
        self.stages = [StageFit(plan, totals, stage, method, rulings or _NO_RULINGS) for stage in (0, *begun)]
        self.entries = self._in_order(stage.entries for stage in reversed(self.stages))
        """A row for each entry, best first."""
        self.lines = self._in_order(stage.lines for stage in reversed(self.stages))
        """The same as people are shown them, with the fillers as one."""

    def standings(self, with_suspicions: bool = True) -> Standings:
        plan, first = self._plan, self.stages[0]
        return Standings(
            self.entries,
            sum(stage.deals for stage in self.stages),
            self._deals_planned,
            plan.unrated,
            first.fillers,
            self._league_state(),
            sum(len(stage.matches) for stage in self.stages),
            self.suspicions() if with_suspicions else [],
            sorted({name for stage in self.stages for name in stage.left_out}),
            [stage.standings() for stage in self.stages if plan.stages],
        )

    def suspicions(self) -> list[Suspicion]:
        return [each for stage in reversed(self.stages) for each in stage.suspicions()]

    def counted_matches(self) -> dict[str, set[int]]:
        """For each entry, the matches that count in the stage that its row is from."""
        matches = {stage.number: set(stage.matches) for stage in self.stages}
        return {row.name: matches[row.stage] for row in self.entries}

    def head_to_head(self, first: str, second: str) -> HeadToHead:
        """Compare two entries by the last stage that both played."""
        stage = next(each for each in reversed(self.stages) if first in each.positions and second in each.positions)
        return stage.head_to_head(stage.positions[first], stage.positions[second])

    def every_pair(self, of_lines: bool) -> list[HeadToHead]:
        """Each pair once, with the higher placed first."""
        names = [row.name for row in (self.lines if of_lines else self.entries)]
        return [self.head_to_head(*pair) for pair in combinations(names, 2)]

    @property
    def contenders(self) -> list[Contender]:
        rows = (row for row in self.stages[0].rows if not (row.filler or row.mark))
        return [Contender(row.name, row.deals // ROTATIONS, row.rating, error_of(row.low, row.high)) for row in rows]

    def _league_state(self) -> LeagueState | None:
        if (terms := self._plan.settling_terms) is None:
            return None
        uncertainty = Uncertainty(self.contenders, terms, Noise.of(self._plan.rules))
        unsettled = [each.name for each in self.contenders if not uncertainty.is_settled(each)]
        return LeagueState(terms.margin, terms.cap * ROTATIONS, unsettled)

    @staticmethod
    def _in_order(tables: Iterable[list[Standing]]) -> list[Standing]:
        """Join the tables of the stages, from the last. All who went on are placed above all who did not."""
        rows: dict[str, Standing] = {}
        placed = 0
        for table in tables:
            overall_ranks: dict[int, int] = {}
            for row in (row for row in table if row.name not in rows):
                if row.rank is not None:
                    placed += 1
                    row = dataclasses.replace(row, rank=overall_ranks.setdefault(row.rank, placed))
                rows[row.name] = row
        return list(rows.values())


def standings_of(results: Results) -> Standings:
    return FolderFit(results).standings()


def _best_first(rows: Iterable[Standing]) -> list[Standing]:
    return sorted(rows, key=lambda row: (-row.stage, row.rating is None, -(row.rating or 0)))


def _competitor(name: str, is_filler: bool, marks: Mapping[str, str]) -> Competitor:
    mark = marks.get(name)
    return Competitor(name, True) if is_filler or mark == "filler" else Competitor(name, False, mark)  # type: ignore[arg-type]
