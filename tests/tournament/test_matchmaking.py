from collections import Counter
from random import Random

import numpy as np

from arena.ratings.settling import Contender, Doubts, Terms
from arena.tournament.matchmaking import next_tables
from benchmarks.league import Simulation, newcomers_share

FILLERS = ("house", "house-2", "house-3")
TERMS = Terms(margin=2, cap=10_000, provisional=500)


def first_tables(field, count=200, **options):
    rng, doubts = Random(1), Doubts(field, TERMS)
    return [next(next_tables(field, doubts, 48, FILLERS, rng, **options), None) for _ in range(count)]


def test_the_house_fills_only_a_small_field_and_no_entrant_sits_twice():
    assert sorted(first_tables([Contender("a", 0)])[0]) == ["a", *FILLERS]
    for table in first_tables([Contender(name, 600, 0, 5) for name in "abcde"]):
        assert len(set(table) - set(FILLERS)) == 4


def test_a_newcomer_plays_first_and_on_a_ladder_is_linked_to_the_house():
    field = [Contender("new", 0), *(Contender(str(number), 600, number, 5) for number in range(30))]

    assert all({"new", "house"} <= set(table) for table in first_tables(field, is_anchored=True))


def test_those_whose_order_is_in_doubt_play_more_than_a_clear_leader():
    field = [Contender(str(number), 600, 500 if number == 0 else number / 10, 5) for number in range(12)]
    played = Counter(name for table in first_tables(field) for name in table)

    assert played["1"] > 2 * played["0"] > 0


def test_a_league_is_settled_by_the_margin_by_the_cap_or_by_clear_gaps():
    def is_settled(boards, gap, error):
        return first_tables([Contender(str(number), boards, gap * number, error) for number in range(4)], 1) == [None]

    assert [is_settled(600, 0, 1.9), is_settled(10_000, 0, 5), is_settled(600, 11, 5)] == [True] * 3
    assert [is_settled(600, 9, 5), is_settled(400, 0, 1.9)] == [False] * 2


def test_intervals_stay_honest_though_the_results_choose_the_tables_and_the_end():
    leagues = [Simulation(8, seed).as_a_league(terms=Terms(4, 3000, 240)) for seed in range(100)]

    assert np.mean([each.covered() for each in leagues]) > 0.935


def test_a_league_of_40_is_in_no_worse_order_than_an_even_schedule():
    even, league = (
        np.array([play(Simulation(40, seed), 24_000).misordered() for seed in range(8)])
        for play in (Simulation.evenly, Simulation.as_a_league)
    )

    assert (league - even).mean() < 2 * (league - even).std() / 8**0.5


def test_a_newcomer_is_placed_in_a_fifth_of_the_deals_of_a_fresh_round_robin():
    assert np.mean([newcomers_share(seed, 39, 24_000) for seed in range(3)]) <= 0.2


def test_a_slow_newcomer_gets_its_share_of_the_tables_and_no_more():
    field = [Contender("slow", 16, 0, 50, forgone=600), *(Contender(str(number), 600, 0, 5) for number in range(11))]

    assert sum("slow" in table for table in first_tables(field)) < 100
