"""Chips thrown to a whole table lift none of the other three above the rest. Play aimed at one player is reported."""

import json
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from made_up import fair_boards, fit_of, given, thrown
from support import LIGHT_BIDDER, folder_of, run_arena

from arena.results.standings import error_of
from arena.tournament.schedule import schedule

FRIEND = 0
WAYS = {
    "always": lambda table, rng: 1,
    "on some boards": lambda table, rng: 0.1,
    "in some matches": lambda table, rng: rng.random() < 0.3,
    "beside its friend": lambda table, rng: FRIEND in table,
    "a little, beside its friend": lambda table, rng: 0.04 * (FRIEND in table),
}


def round_robin(honest, accounts, way, rng, boards=200, friend=-15):
    """The friend is the weakest of the honest entries, which come first."""
    strengths, matches = np.r_[friend, np.linspace(0, 10, honest - 1), np.zeros(accounts)], []
    for table in combinations(range(honest + accounts), 4):
        chips = fair_boards(strengths[list(table)], boards, rng)
        for place in (place for place, entry in enumerate(table) if entry >= honest):
            chips = thrown(chips, place, way(table, rng), rng)
        matches.append((table, chips))
    return strengths, matches


def friends_lead(ratings, honest):
    return ratings[FRIEND] - np.mean(ratings[1:honest])


@pytest.mark.parametrize(("honest", "accounts"), [(6, 1), (4, 3)])
@pytest.mark.parametrize("way", WAYS)
def test_thrown_chips_gain_a_friend_under_2_and_hardly_widen_an_interval(way, honest, accounts):
    rng, gains, widths = np.random.default_rng(11), [], []
    for _ in range(40):
        strengths, matches = round_robin(honest, accounts, WAYS[way], rng)
        fit, alone = (
            fit_of(honest + accounts, matches),
            fit_of(honest, [each for each in matches if max(each[0]) < honest]),
        )
        gains.append(friends_lead([row.rating for row in fit.rows], honest) - friends_lead(strengths, honest))
        widths.append([error_of(pair.low, pair.high) for pair in (fit.head_to_head(1, 2), alone.head_to_head(1, 2))])

    assert np.mean(gains) < 2
    assert np.mean(widths, axis=0)[0] < 1.15 * np.mean(widths, axis=0)[1]


@pytest.mark.parametrize("friend", [-70, -40, 40])
def test_three_feeders_do_not_lift_a_friend_of_another_level_though_only_one_table_is_clean(friend):
    rng, errors = np.random.default_rng(12), []
    for _ in range(10):
        strengths, matches = round_robin(4, 3, WAYS["beside its friend"], rng, boards=1000, friend=friend)
        errors.append(friends_lead([row.rating for row in fit_of(7, matches).rows], 4) - friends_lead(strengths, 4))

    assert np.mean(errors) < 2


def test_the_first_match_that_is_thrown_gains_nothing_and_costs_the_thrower_in_full():
    rng = np.random.default_rng(1)
    record = [(table, fair_boards(np.zeros(4), 100, rng)) for table in [*combinations(range(1, 7), 4)] * 20]
    record += [(table, fair_boards(np.zeros(4), 100, rng)) for table in [(0, 1, 2, 3), (0, 3, 4, 5)]]
    last = fair_boards(np.zeros(4), 100, rng)
    before, after = (fit_of(7, [*record, ((0, 1, 2, 6), chips)]).rows for chips in (last, thrown(last, 3, 0.1, rng)))
    without = fit_of(7, record).rows

    lead, *bounds = (rows[FRIEND].rating - rows[3].rating for rows in (after, before, without))
    assert lead < max(bounds) + 2
    lost = 100 * (before[6].chips - after[6].chips) / after[6].deals
    assert before[6].rating - after[6].rating == pytest.approx(lost, rel=0.2)


def test_a_moody_bots_losses_count_in_full_and_do_not_move_the_zero():
    _, matches = round_robin(7, 1, WAYS["in some matches"], np.random.default_rng(2))
    *honest, moody = fit_of(8, matches).rows

    assert moody.rating == pytest.approx(100 * moody.chips / moody.deals, rel=0.05)
    assert moody.low < -540 < moody.high
    assert np.mean([row.rating for row in honest]) == pytest.approx(0, abs=1)


@cache
def last_tables():
    return schedule(12)


def last_stage(gift, rng):
    strengths, matches = rng.normal(0, 5, 12), []
    for table in last_tables():
        chips = fair_boards(strengths[list(table)], 45, rng)
        if {FRIEND, 11} <= set(table):
            chips = given(chips, table.index(11), table.index(FRIEND), gift, rng)
        matches.append((table, chips))
    return fit_of(12, matches)


def test_a_twin_is_named_with_matches_that_it_shared_and_an_honest_field_seldom_is():
    rng = np.random.default_rng(3)
    for _ in range(5):
        (found,) = last_stage(0.3, rng).feeding()
        assert (found.giver, found.taker) == (11, FRIEND)
        assert -45 < found.giver_change < -15 < 15 < found.taker_change < 45
        assert all({FRIEND, 11} <= set(last_tables()[match]) for match in found.matches)

    assert sum(bool(last_stage(0, rng).feeding()) for _ in range(40)) <= 2


def test_a_wild_bot_with_no_friend_raises_no_suspicion_and_one_with_a_friend_does():
    def named(way):
        _, matches = round_robin(7, 1, WAYS[way], np.random.default_rng(4))
        return [each[:2] for each in fit_of(8, matches).feeding()]

    assert [named(way) for way in ("always", "on some boards", "in some matches")] == [[]] * 3
    assert named("beside its friend") == [(7, FRIEND)]


def test_real_bots_keep_their_order_and_their_intervals_beside_one_that_throws_every_deal():
    code = LIGHT_BIDDER.replace(
        '"CALL_SOLO" if "CALL_SOLO" in turn["legalCalls"] else "CALL_PASS"', 'turn["legalCalls"][-1]'
    )
    wild = folder_of({"bot.toml": 'run = "python -S bot.py"\nprotocol = "jsonl"', "bot.py": code}, "wild")
    honest = ["steady", "steady@solo=9,prop=9", "steady@solo=3", "steady@cop=1"]
    # The first match of five bots is the one among the first four, on the same boards.
    alone, beside = (
        json.loads(run_arena("round-robin", *bots, "--deals=96", "--seed=11", "--format=json").stdout)
        for bots in (honest, [*honest, wild])
    )

    assert beside["suspicions"] == []
    assert beside["standings"][-1]["rating"] == pytest.approx(-1800, abs=30)
    for then, now in zip(alone["standings"], beside["standings"], strict=False):
        assert (now["name"], now["rating"]) == (then["name"], pytest.approx(then["rating"], abs=2))
        assert now["high"] - now["low"] < 1.15 * (then["high"] - then["low"])
