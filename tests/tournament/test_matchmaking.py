from collections import Counter
from random import Random

import numpy as np

from arena.ratings.noise import Noise
from arena.ratings.settling import Contender, SettlingTerms, Uncertainty
from arena.rules import STANDARD
from arena.tournament.matchmaking import Shape, next_matches
from benchmarks.league import Simulation, newcomers_share

FILLERS = ("house", "house-2", "house-3")
TERMS = SettlingTerms(margin=2, cap=10_000, provisional=500)
NOISE = Noise.of(STANDARD)


def block_of(field, rng, tables=1, terms=TERMS, is_anchored=False, **options):
    shape = Shape(48, tables, 30, is_anchored=is_anchored)
    return list(next_matches(field, Uncertainty(field, terms, NOISE), shape, FILLERS, rng, **options))


def first_tables(field, count=200, **options):
    rng = Random(1)
    return [block[0][0] if (block := block_of(field, rng, **options)) else None for _ in range(count)]


def level(name, rating, count):
    return [Contender(f"{name}{number}", 2000, rating + number, 5) for number in range(count)]


def test_the_house_fills_only_a_small_field_and_no_entrant_sits_twice():
    assert sorted(first_tables([Contender("a", 0)])[0]) == ["a", *FILLERS]
    for table in first_tables([Contender(name, 600, 0, 5) for name in "abcde"]):
        assert len(set(table) - set(FILLERS)) == 4


def test_a_newcomer_plays_first_and_on_a_ladder_is_linked_to_the_house():
    field = [Contender("new", 0), *(Contender(str(number), 600, number, 5) for number in range(30))]

    assert all({"new", "house"} <= set(table) for table in first_tables(field, is_anchored=True))


def test_a_newcomer_plays_little_until_its_level_is_known_and_then_joins_that_level():
    field = [*level("good", 0, 8), *level("poor", -150, 8)]
    first = [boards for table, boards in block_of([Contender("new", 0), *field], Random(1), 60) if "new" in table]
    later = first_tables([Contender("new", 48, -140, 25), *field])

    assert first == [24, 24]
    assert np.mean([sum(name.startswith("poor") for name in table) == 3 for table in later]) > 0.8


def test_like_sits_with_like_and_about_a_tenth_of_the_boards_link_the_levels():
    block = block_of([*level("good", 0, 8), *level("poor", -120, 8)], Random(1), 1000, stops_when_settled=False)

    assert 0.06 < np.mean([len({name[:4] for name in table}) > 1 for table, _ in block]) < 0.14


def test_few_boards_go_to_a_bot_that_is_far_from_all_others():
    field = [Contender(str(number), 600, 500 if number == 0 else number / 10, 5) for number in range(12)]
    played = Counter(name for table, _ in block_of(field, Random(1), 200) for name in table)

    assert played["1"] > 3 * played["0"] > 0


def test_the_house_stays_measured_on_a_ladder_whose_entrants_have_all_left_it_behind():
    near, far = (first_tables(level("bot", rating, 16), 1000, is_anchored=True) for rating in (0, 100))

    assert 0.2 < np.mean(["house" in table for table in near]) < 0.4
    assert 0.05 < np.mean(["house" in table for table in far]) < 0.15


def test_a_cap_is_kept_to_though_no_interval_is_known():
    field, terms = [Contender(str(number), 0) for number in range(6)], SettlingTerms(2, 100, 240)
    while block := block_of(field, Random(len(str(field))), 60, terms):
        for table, boards in block:
            field = [each.after(boards) if each.name in table else each for each in field]

    assert all(100 <= each.boards <= 150 for each in field)


def test_a_bot_stays_settled_when_its_only_rival_leaves():
    pair = [Contender("new", 600, 30, 5), Contender("old", 600, 0, 5)]

    assert first_tables(pair, 1) == first_tables(pair[:1], 1) == [None]


def test_a_league_is_settled_by_the_margin_by_the_cap_or_by_clear_gaps():
    def is_settled(boards, gap, error):
        return first_tables([Contender(str(number), boards, gap * number, error) for number in range(4)], 1) == [None]

    assert [is_settled(600, 0, 1.9), is_settled(10_000, 0, 5), is_settled(600, 11, 5)] == [True] * 3
    assert [is_settled(600, 9, 5), is_settled(400, 0, 1.9)] == [False] * 2


def test_intervals_stay_honest_though_the_results_choose_the_tables_and_the_end():
    leagues = [Simulation(8, seed).as_a_league(terms=SettlingTerms(4, 3000, 240)) for seed in range(100)]

    assert np.mean([each.covered() for each in leagues]) > 0.935


def test_a_league_of_40_is_in_no_worse_order_than_an_even_schedule():
    even, league = (
        np.array([play(Simulation(40, seed), 24_000).misordered() for seed in range(8)])
        for play in (Simulation.evenly, Simulation.as_a_league)
    )

    assert (league - even).mean() < 2 * (league - even).std() / 8**0.5


def test_a_newcomer_is_placed_in_a_fifth_of_the_deals_of_a_fresh_round_robin():
    assert np.mean([newcomers_share(seed, 39, 24_000) for seed in range(12)]) <= 0.2


def test_a_slow_newcomer_gets_its_share_of_the_tables_and_no_more():
    field = [Contender("slow", 16, 0, 50, forgone=600), *(Contender(str(number), 600, 0, 5) for number in range(11))]

    assert sum("slow" in table for table in first_tables(field)) < 100
