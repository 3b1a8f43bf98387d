import json
from dataclasses import asdict
from itertools import combinations, permutations
from random import Random

import numpy as np
import pytest
from made_up import fair_boards, fit_of, thrown

from arena.ratings.estimates import Estimate
from arena.ratings.fit import rate
from arena.ratings.intervals import MIN_BOARDS
from arena.ratings.matches import Matches
from arena.ratings.noise import Noise
from arena.ratings.strengths import Strengths
from arena.ratings.tally import Tally
from arena.referee.chunks import Totals
from arena.results.standings import Competitor, Fit, Tallies
from arena.rules import STANDARD, Rules
from arena.tournament.schedule import schedule


def rated(count, tallies):
    return rate(Strengths(Matches.of(count, tallies), Noise.of(STANDARD)))


def values(ratings):
    return [ratings.rating(entry).value for entry in range(len(ratings.values))]


def table_of(count, tallies):
    matches = Tallies.of((table, Totals(tally, (0,) * 4, (0,) * 4)) for table, tally in tallies)
    rows = Fit([Competitor(str(entry)) for entry in range(count)], matches, STANDARD).entries
    return json.loads(json.dumps([asdict(row) for row in rows], allow_nan=False))


class Field:
    """Bots that win or lose contracts by chance. Entry 0 is reckless, and some pairs suit each other."""

    def __init__(self, count, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.bids = np.r_[0.6, rng.uniform(0.12, 0.2, count - 1)]
        self.makes = np.r_[0.2, rng.uniform(0.65, 0.8, count - 1)]
        self.suits = rng.normal(0, 0.02, (count, count))

    def chances(self, table):
        table = list(table)
        return self.bids[table], self.makes[table] + self.suits[np.ix_(table, table)].sum(axis=1)

    def tally(self, table, boards):
        bids, makes = self.chances(table)
        shape = (boards, 4)
        stakes = self.rng.choice([1, 2, 3, 6], shape, p=[0.8, 0.1, 0.08, 0.02]) * (self.rng.random(shape) < bids)
        won = stakes * np.where(self.rng.random(shape) < makes, 1, -1)
        scores = np.hstack([4 * won - won.sum(axis=1, keepdims=True), np.zeros(shape, int)])
        return table, Tally(boards, tuple(scores.sum(axis=0)), tuple((scores.T @ scores).ravel()))

    def truth(self):
        """The ratings after endless play at every table."""
        tallies = []
        for table in combinations(range(len(self.bids)), 4):
            bids, makes = self.chances(table)
            won = 1.36 * bids * (2 * makes - 1) * 10**6
            tallies.append((table, Tally(10**6, (*(4 * won - won.sum()).round(), 0, 0, 0, 0), (0,) * 64)))
        return np.array(values(rated(len(self.bids), tallies)))


@pytest.mark.parametrize(
    ("count", "matches", "boards"), [(4, 1, 100), (8, 70, 24), (12, 24, 100), (16, 60, 25), (16, 40, 1000)]
)
def test_intervals_cover_the_truth_about_as_often_as_they_say(count, matches, boards):
    field, covered, gaps_covered, ranks_held = Field(count, seed=count), [], [], []
    truth, tables = field.truth(), schedule(count, matches)
    true_ranks = 1 + (-truth).argsort().argsort()
    for _ in range(1600 // count):
        order = field.rng.permutation(count)
        ratings = rated(count, [field.tally(order[list(table)], boards) for table in tables])
        for entry, other in zip(order, np.roll(order, 1), strict=True):
            covered.append(ratings.rating(entry).low < truth[entry] < ratings.rating(entry).high)
            _, low, high = ratings.difference(entry, other)
            gaps_covered.append(low < truth[entry] - truth[other] < high)
        best, worst = np.array(ratings.rank_ranges()).T
        ranks_held.append(all((best <= true_ranks) & (true_ranks <= worst)))
    print(f"ratings {np.mean(covered):.3f}, differences {np.mean(gaps_covered):.3f}, ranks {np.mean(ranks_held):.3f}")

    assert 0.94 <= np.mean(covered) <= 0.98
    assert 0.94 <= np.mean(gaps_covered) <= 0.98
    assert np.mean(ranks_held) >= 0.95


def test_a_rating_is_the_chips_per_100_deals_to_expect_against_three_typical_entries():
    assert values(rated(4, [((0, 1, 2, 3), Tally.of([[12, -4, -4, -4, 0, 0, 0, 0]] * 25))])) == [300, 0, 0, 0]


def test_against_copies_of_one_entry_the_difference_is_the_chips_per_100_deals():
    ratings = rated(2, [((1, 0, 0, 0), Tally.of([[12, -4, -4, -4, 0, 0, 0, 0]] * 25))] * 3)

    assert ratings.difference(1, 0).value == 300
    assert ratings.difference(1, 0).low < 300


def test_fines_come_off_the_offender_alone_and_widen_its_interval():
    scores = [[0, 0, 0, 0, 0, 12 * (board % 2), 0, 0] for board in range(40)]
    clean, fined = map(rated(4, [((0, 1, 2, 3), Tally.of(scores))]).rating, (0, 1))

    assert (clean.value, fined.value) == (0, -150)
    assert fined.high - fined.low > 5 * (clean.high - clean.low) > 0


def test_the_fit_allows_for_who_met_whom():
    strengths = np.array([30, 9, 6, 0, -15, -30])
    tallies = []
    for table in [(0, 1, 2, 3), (0, 1, 2, 4), (2, 3, 4, 5), (1, 3, 4, 5)]:
        own = strengths[list(table)]
        tallies.append((table, Tally.of([[*4 * (own - (own.sum() - own) // 3), 0, 0, 0, 0]])))

    assert values(rated(6, tallies)) == pytest.approx(100 * (strengths - 6))


def test_shuffled_results_give_the_same_table():
    field = Field(9, seed=1)
    tallies = [field.tally(table, 30) for table in schedule(9, 27)]

    assert table_of(9, Random(1).sample(tallies, len(tallies))) == table_of(9, tallies)


def test_a_clear_lead_gives_a_narrow_range_and_a_high_chance():
    first, *others = table_of(4, [((0, 1, 2, 3), Tally.of([[12, -4, -4, -4, 0, 0, 0, 0]] * 25))])

    assert (first["best_rank"], first["worst_rank"], first["beats_next"]) == (1, 1, 1)
    assert [(row["best_rank"], row["worst_rank"], row["beats_next"]) for row in others[:2]] == [(2, 4, 0.5)] * 2


@pytest.mark.parametrize("boards", [1, MIN_BOARDS - 1])
def test_too_few_boards_give_no_interval_and_none_give_no_rating(boards):
    rows = table_of(5, [Field(5, seed=2).tally((0, 1, 2, 3), boards)])

    assert [row["rating"] is None for row in rows] == [False] * 4 + [True]
    assert {(row["low"], row["beats_next"], row["best_rank"], row["worst_rank"]) for row in rows} == {
        (None, None, 1, 5)
    }


def test_no_results_at_all_give_an_empty_table():
    assert {(row["rank"], row["rating"], row["group"]) for row in table_of(4, [])} == {(1, None, None)}


def test_equal_scores_share_a_rank_and_are_not_known_to_be_equal():
    rows = table_of(4, [((0, 1, 2, 3), Tally.of([[0] * 8] * 100))])

    assert {(row["rank"], row["rating"], row["best_rank"], row["worst_rank"]) for row in rows} == {(1, 0, 1, 4)}
    assert all(row["low"] < -1 and row["high"] > 1 for row in rows)


def test_groups_that_never_met_are_not_compared():
    field = Field(10, seed=3)
    tallies = [field.tally(table, 400) for group in (range(5), range(5, 10)) for table in combinations(group, 4)]
    ratings, rows = rated(10, tallies), table_of(10, tallies)

    assert {frozenset(row["name"] for row in rows if row["group"] == group) for group in (1, 2)} == {
        frozenset("01234"),
        frozenset("56789"),
    }
    for first, second in permutations(range(10), 2):
        is_apart = (first < 5) != (second < 5)
        assert (ratings.difference(first, second) == Estimate(None, None, None)) == is_apart
    assert all(row["worst_rank"] - row["best_rank"] >= 5 for row in rows)


def test_a_second_match_at_the_same_table_narrows_the_intervals():
    rng, narrower = np.random.default_rng(5), []
    for _ in range(100):
        matches = [((0, 1, 2, 3), thrown(fair_boards(np.zeros(4), 48, rng), 3, 0.3, rng)) for _ in range(2)]
        one, two = (fit_of(4, matches[:count]) for count in (1, 2))
        narrower.append(
            two.head_to_head(0, 1).high - two.head_to_head(0, 1).low
            < one.head_to_head(0, 1).high - one.head_to_head(0, 1).low
        )
        assert two.rows[3].best_rank == 4

    assert np.mean(narrower) > 0.95


def test_among_similar_bots_every_board_counts_alike():
    rng = np.random.default_rng(6)
    strengths = rng.normal(0, 5, 12)
    matches = [(table, fair_boards(strengths[list(table)], 48, rng)) for table in schedule(12)]
    plain, weighted = ([row.rating for row in fit_of(12, matches, method=method).rows] for method in (1, 2))

    assert weighted == pytest.approx(plain, abs=0.1)


def test_the_ratings_do_not_depend_on_the_size_of_a_chip():
    rng = np.random.default_rng(7)
    matches = [(table, thrown(fair_boards(np.zeros(4), 48, rng), 0, 0.02 * table[0], rng)) for table in schedule(7)]
    dearer = Rules(values={contract: 10 * value for contract, value in STANDARD.values.items()})
    usual, dear = fit_of(7, matches).rows, fit_of(7, [(table, 10 * chips) for table, chips in matches], dearer).rows

    assert [(row.rating, row.high) for row in dear] == [
        pytest.approx((10 * row.rating, 10 * row.high), abs=1e-3) for row in usual
    ]
