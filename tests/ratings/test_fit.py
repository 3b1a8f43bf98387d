from itertools import combinations

import numpy as np
import pytest

from arena.ratings.fit import MIN_BOARDS, Rating, rate
from arena.ratings.tally import Tally

STRENGTHS = np.array([0.30, 0.10, 0.05, 0.0, -0.15, -0.30])


def expected_chips(table):
    strengths = STRENGTHS[list(table)]
    return 4 * (strengths - (strengths.sum() - strengths) / 3)


def simulated(rng, tables, boards):
    tallies = []
    for table in tables:
        luck = rng.standard_exponential((boards, 4)) * 4
        chips = np.floor(expected_chips(table) + luck - luck.mean(axis=1, keepdims=True) + rng.random((boards, 4)))
        chips[:, 3] = -chips[:, :3].sum(axis=1)
        tallies.append((table, Tally.of([[*map(int, row), 0, 0, 0, 0] for row in chips])))
    return tallies


def test_a_rating_is_the_chips_per_100_deals_to_expect_against_three_average_entries():
    ratings = rate(4, [((0, 1, 2, 3), Tally.of([[12, -4, -4, -4, 0, 0, 0, 0]] * 25))], swing=6)

    assert [rating.value for rating in ratings] == [225, -75, -75, -75]


def test_fines_come_off_the_offender_alone_and_widen_its_interval():
    scores = [[0, 0, 0, 0, 0, 12 * (board % 2), 0, 0] for board in range(40)]
    clean, fined, *_ = rate(4, [((0, 1, 2, 3), Tally.of(scores))], swing=6)

    assert (clean.value, fined.value) == (0, -150)
    assert fined.high - fined.low > 5 * (clean.high - clean.low) > 0


def test_the_fit_allows_for_who_met_whom():
    tables = [(0, 1, 2, 3), (0, 1, 2, 4), (2, 3, 4, 5), (1, 3, 4, 5)]
    tallies = [(table, Tally.of([[*map(round, 300 * expected_chips(table)), 0, 0, 0, 0]])) for table in tables]

    assert [rating.value / 300 for rating in rate(6, tallies, swing=6)] == pytest.approx(100 * STRENGTHS)


def test_intervals_cover_the_truth_about_as_often_as_they_say():
    rng, covered = np.random.default_rng(1), []
    for _ in range(200):
        ratings = rate(6, simulated(rng, combinations(range(6), 4), boards=10), swing=6)
        covered += [each.low < 100 * truth < each.high for each, truth in zip(ratings, STRENGTHS, strict=True)]

    assert 0.93 < np.mean(covered) < 0.98


def test_too_few_boards_give_no_interval_and_none_give_no_rating():
    ratings = rate(5, simulated(np.random.default_rng(2), [(0, 1, 2, 3)], MIN_BOARDS - 1), swing=6)

    assert all(rating.value is not None and rating.low is rating.high is None for rating in ratings[:4])
    assert ratings[4] == Rating(None, None, None)
