"""Deals as arrays, held to `Deal` move for move."""

from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from support import run_arena

from arena.errors import InputError
from arena.protocol import bot_pb2 as pb
from arena.protocol.writing import TurnWriter
from arena.rules import SEATS, STANDARD, Contract, Deal, IllegalMove, Phase, Rules, Variant
from arena.rules.arrays import Deals
from arena.rules.observations import FEATURES, FIRST_ACTION, FIRST_CALL, MOVES, observe, parts_of
from arena.sdk import Bot, Turn
from arena.training import VectorEnv, env, load, read_examples

GAMES = [STANDARD, *(Rules([variant]) for variant in Variant), Rules(Variant, {"solo": 7, "misere": 1000})]


def shy_random(masks, rng):
    """It passes more often than not, so that every contract is reached."""
    return (rng.random(masks.shape) * masks + masks * (np.arange(65) == FIRST_CALL) * 0.6).argmax(axis=1)


def turn_of(deal):
    request = pb.PlayRequest.FromString(TurnWriter(deal, [bytes(8)] * 4).turn(deal.to_move, bytes(4)))
    return Turn(request.turns[0], deal.rules, 1)


@pytest.mark.parametrize("rules", GAMES, ids=repr)
def test_every_step_agrees_with_deal_and_with_what_a_bot_is_sent(rules):
    many, rng, contracts = VectorEnv(48, seed=1, rules=rules), np.random.default_rng(2), Counter()
    observations, masks, seats = many.reset()
    deals = [many.deals.as_deal(number) for number in range(48)]
    for _ in range(250):
        assert seats.tolist() == [deal.to_move for deal in deals]
        assert [{MOVES[each] for each in mask.nonzero()[0]} for mask in masks] == [set(deal.legal) for deal in deals]
        for views in ([deal.view() for deal in deals], [turn_of(deal) for deal in deals]):
            assert all(map(np.array_equal, observe(views), (observations, masks)))
        actions = shy_random(masks, rng)
        observations, masks, seats, chips, done = many.step(actions)
        for number, deal in enumerate(deals):
            deal.apply(MOVES[actions[number]])
            assert (done[number], tuple(chips[number])) == (deal.is_over and not deal.goulash_follows, deal.chips)
            if deal.is_over:
                contracts[deal.contract] += 1
                deals[number] = fresh = many.deals.as_deal(number)
                assert fresh.dealer is deal.dealer.left
                assert fresh in map(deal.goulash, range(1, 52)) if deal.goulash_follows else not fresh.thrown_in

    assert set(contracts) >= {None, *Contract} - {Contract.PROP_AND_COP}


def observed(deals):
    """By the arrays, which hold the hidden cards."""
    many = Deals.of(deals)
    for number, deal in enumerate(deals):
        for move in deal.move_ids:
            many.apply(np.array([number]), np.array([move + FIRST_ACTION[many.phase[number]]]))
    return many.sights(np.arange(len(deals))).observations()


def test_an_observation_changes_with_the_view_and_never_with_the_hidden_cards():
    rng, seen = Random(3), {}
    for _ in range(60):
        deal = Deal.shuffled(rng, rng.choice(SEATS))
        stop = rng.randrange(45)
        while len(deal.move_ids) < stop and not deal.is_over:
            deal.apply(deal.legal[0] if deal.phase is Phase.AUCTION and rng.random() < 0.6 else rng.choice(deal.legal))
            if not deal.is_over:
                assert seen.setdefault(observe([deal.view()])[0].tobytes(), deal.view()) == deal.view()
        if not deal.is_over:
            swapped = deal.view().sample(rng)
            assert swapped.hand_ids != deal.hand_ids
            assert np.array_equal(*observed([deal, swapped]))


def test_the_parts_are_as_the_docs_say():
    deal = Deal.parse("W H3 | AJ87.6.T7653.K98 9532.T42.98.AJ32 KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75")
    for move in "pass pass solo pass DT D8 DQ DK D2 D3 D9 DA HA H3 H6 H2 HQ HK C8".split():
        deal.apply(move)
    observations, _ = observe([deal.view()])
    seen = {name: part[0] for name, part in parts_of(observations)._asdict().items()}

    def cards(plane):
        return " ".join(str(MOVES[card]) for card in plane.nonzero()[0])

    assert observations.shape == (1, FEATURES) == (1, sum(part.size for part in seen.values()))
    assert [cards(seen[name]) for name in ("trick", "turned")] == ["HQ HK C8", "H3"]
    assert (cards(seen["played"][3]), cards(seen["trick_number"][2])) == ("H6 D3 DT C8", "HQ HK C8")
    assert [seen[name].argmax() for name in ("dealer", "bidders", "leader", "winner", "led", "phase")] == [
        2,
        1,
        1,
        2,
        1,
        2,
    ]
    assert (seen["tricks"].sum(axis=1).tolist(), seen["voids"][3].tolist()) == ([0, 2, 1, 0], [0, 1, 0, 0])


def test_a_wrong_action_changes_nothing():
    many = VectorEnv(4, seed=1)
    many.reset()
    for wrong in (0, -1, 65, 10**6):
        with pytest.raises(IllegalMove, match="in deal 3"):
            many.step([FIRST_CALL] * 3 + [wrong])
    with pytest.raises(InputError, match="4 whole numbers"):
        many.step([FIRST_CALL])

    assert not many.deals.move_count.any()


@pytest.mark.parametrize("others", ["steady", Bot(), lambda observations, masks: masks.argmax(axis=1)], ids=type)
def test_others_fill_three_seats_and_a_seed_repeats(others):
    def chips_won():
        many, rng = VectorEnv(8, seed=4, rules=Rules(["goulash"]), others=others), np.random.default_rng(0)
        masks, found = many.reset()[1], []
        for _ in range(40):
            _, masks, seats, chips, done = many.step(shy_random(masks, rng))
            assert seats.tolist() == [0, 1, 2, 3] * 2
            found += chips[done].tolist()
        return found

    assert len(first := chips_won()) >= 16
    assert first == chips_won()


def test_the_others_moves_are_that_bots_own():
    many, steady, rng = VectorEnv(8, seed=5, others="steady"), load("steady"), np.random.default_rng(0)
    masks = many.reset()[1]
    for _ in range(30):
        masks = many.step(shy_random(masks, rng))[1]
    for number in range(8):
        played = many.deals.as_deal(number)
        deal = Deal(map(played.dealt, SEATS), played.dealer, played.turned)
        for move in played.move_ids:
            if deal.to_move != number % 4 and len(deal.legal) > 1:
                assert (steady.bid, steady.choose_trump, steady.play)[deal.phase](deal.view()) == move
            deal.apply_id(move)


@pytest.mark.filterwarnings("ignore:Observation")
@pytest.mark.parametrize("rules", [STANDARD, Rules(Variant)], ids=repr)
def test_pettingzoos_own_tests(rules):
    api_test(env(rules), num_cycles=150)
    seed_test(lambda: env(rules), num_cycles=50)


def test_results_and_their_export_give_the_same_examples(finished_run):
    Path("lines.jsonl").write_text(run_arena("export", finished_run.folder).stdout)
    (stored,), (exported,) = (read_examples(path, "shy") for path in (finished_run.folder, "lines.jsonl"))
    seen = parts_of(stored.observations)

    assert all(map(np.array_equal, stored, exported))
    assert stored.masks[np.arange(len(stored.actions)), stored.actions].all()
    assert set(stored.actions[seen.phase[:, 0] > 0]) == {FIRST_CALL}
    assert seen.thrown_in.any()
    assert sum(len(each.actions) for each in read_examples("lines.jsonl", deals=100)) > 4 * len(stored.actions)
    with pytest.raises(InputError, match='nearest known one is "shy"'):
        list(read_examples("lines.jsonl", "shie"))
