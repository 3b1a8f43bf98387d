"""A league's choice of tables against an even schedule, on made-up bots whose true ratings are known."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from random import Random

import click
import numpy as np

from arena.ratings.fit import TYPICAL, zeros_of
from arena.ratings.noise import Noise
from arena.ratings.settling import Contender, SettlingTerms, Uncertainty
from arena.results.standings import Competitor, Fit, Standing, Tallies, error_of
from arena.rules import STANDARD
from arena.tournament.leagues import DEFAULT_TERMS, SHAPE
from arena.tournament.matchmaking import next_matches
from arena.tournament.schedule import schedule
from benchmarks.real_fields import row_of

_schedule = cache(schedule)
_STAKES, _SHARES = np.array([1, 2, 3, 6]), np.array([0.8, 0.1, 0.08, 0.02])


class Simulation:
    """Bots that win or lose contracts by chance, so that their chips are as skewed as real ones."""

    def __init__(self, entries: int, seed: int, spread: float = 0.1) -> None:
        field = np.random.default_rng(seed)
        self._bids = field.uniform(0.12, 0.3, entries)
        self._makes = np.clip(field.normal(0.7, spread, entries), 0.2, 0.95)
        self._rng, self._choices = np.random.default_rng([seed, 1]), Random(seed)
        self._rows: list[list[int]] = []
        self.boards = 0

    def truth(self) -> np.ndarray:
        """In chips per 100 deals, against a typical entry."""
        strengths = 100 * 3 / 4 * (_STAKES @ _SHARES) * self._bids * (2 * self._makes - 1)
        return np.asarray(strengths - zeros_of(strengths, np.zeros(len(strengths), int), TYPICAL)[0])

    def play(self, table: Sequence[int], boards: int) -> None:
        shape, seats = (boards, 4), list(table)
        stakes = self._rng.choice(_STAKES, shape, p=_SHARES) * (self._rng.random(shape) < self._bids[seats])
        won = stakes * np.where(self._rng.random(shape) < self._makes[seats], 1, -1)
        self._rows.append(row_of(table, 4 * won - won.sum(axis=1, keepdims=True)))
        self.boards += boards

    def rows(self, entries: int | None = None) -> list[Standing]:
        competitors = [Competitor(str(entry)) for entry in range(entries or len(self._bids))]
        return Fit(competitors, Tallies.from_rows(self._rows), STANDARD).rows

    def evenly(self, boards: int, entries: int | None = None) -> "Simulation":
        for table in _schedule(entries or len(self._bids), boards // SHAPE.boards):
            self.play(table, SHAPE.boards)
        return self

    def as_a_league(
        self,
        boards: float = inf,
        terms: SettlingTerms = DEFAULT_TERMS,
        until: Callable[[list[Standing]], bool] | None = None,
    ) -> "Simulation":
        """Block by block, for that many more boards, or until it is settled."""
        end = self.boards + boards
        while self.boards < end and not (until and until(self.rows())):
            rows = self.rows()
            field = [Contender(row.name, row.deals // 4, row.rating, error_of(row.low, row.high)) for row in rows]
            doubts, before = Uncertainty(field, terms, Noise.of(STANDARD)), self.boards
            for table, length in next_matches(field, doubts, SHAPE, (), self._choices, stops_when_settled=end == inf):
                if self.boards < end:
                    self.play([int(name) for name in table], int(min(length, end - self.boards)))
            if self.boards == before:
                break
        return self

    def covered(self) -> np.ndarray:
        """Whether each interval holds its true rating."""
        bounds = np.array([(row.low, row.high) for row in self.rows()], dtype=float)
        return np.asarray((bounds[:, 0] <= self.truth()) & (self.truth() <= bounds[:, 1]))

    def misordered(self) -> int:
        """The pairs that are in the wrong order."""
        ratings, truth = np.array([row.rating for row in self.rows()]), self.truth()
        return int((np.subtract.outer(ratings, ratings) * np.subtract.outer(truth, truth) < 0).sum() // 2)


def newcomers_share(seed: int, entries: int, boards: int) -> float:
    """The boards that a league plays until a newcomer is as sure as in a fresh round-robin, as a share of that."""

    def error(rows: list[Standing]) -> float:
        return error_of(rows[-1].low, rows[-1].high) or inf

    fresh = Simulation(entries + 1, seed).evenly(boards)
    league, wanted = Simulation(entries + 1, seed).evenly(boards, entries), error(fresh.rows())
    before = league.boards
    league.as_a_league(boards, until=lambda rows: error(rows) <= wanted)
    return (league.boards - before) / fresh.boards


@click.command()
@click.option("--runs", default=30, show_default=True)
def main(runs: int) -> None:
    misses = []
    for entries, spread in ((5, 0.1), (12, 0.0), (40, 0.1)):
        settled = [Simulation(entries, seed, spread).as_a_league() for seed in range(runs * 40 // entries)]
        coverage = np.mean([each.covered() for each in settled])
        deals = 16 * np.mean([each.boards for each in settled]) / entries
        print(f"{entries} bots, settled after {deals:,.0f} deals each: {coverage:.1%} of intervals hold the truth")
        misses.append(coverage < 0.94)
    for deals_each in (2_000, 10_000, 40_000):
        boards = 40 * deals_each // 16 // (10 * SHAPE.boards) * 10 * SHAPE.boards
        even = np.array([Simulation(40, seed).evenly(boards).misordered() for seed in range(runs)])
        league = np.array([Simulation(40, seed).as_a_league(boards).misordered() for seed in range(runs)])
        error = (league - even).std() / runs**0.5
        print(
            f"40 bots, {deals_each:,} deals each: {league.mean():.1f} pairs out of order, and {even.mean():.1f} in an "
            f"even schedule (standard error of the difference: {error:.1f})"
        )
        misses.append(league.mean() - even.mean() > 2 * error)
    shares = [newcomers_share(seed, 40, 48_000) for seed in range(runs)]
    print(f"A newcomer to 40 takes {np.mean(shares):.0%} of a fresh round-robin's deals, and {max(shares):.0%} at most")
    sys.exit(any(misses) or bool(np.mean(shares) > 0.2))


if __name__ == "__main__":
    main()
