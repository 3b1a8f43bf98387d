"""What holds in every deal, under every combination of variants."""

from random import Random

import pytest
from example_deals import EVERY_RULES, positions, state
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.rules import PACK, SEATS, Contract, Deal, Phase, Rules, substitute, winning_card

host_values = st.dictionaries(st.sampled_from(Contract), st.integers(1, 1000))


def check_position(deal):
    assert sorted(sum(map(deal.hand, SEATS), deal.played)) == list(PACK)
    assert sum(deal.tricks) == len(deal.played) // 4
    assert deal.is_over == (deal.to_move is None) == (not deal.legal)
    if not deal.is_over:
        assert deal.chips == (0, 0, 0, 0)
        assert substitute(deal) in deal.legal
    if deal.phase is Phase.PLAY:
        hand = deal.hand(deal.to_move)
        following = tuple(card for card in hand if deal.trick and card.suit is deal.trick[0].suit)
        assert deal.legal == (following or hand)
        if deal.played and not deal.trick:
            assert winning_card(deal.played[-4:], deal.trump) in deal.dealt(deal.to_move)


def check_ending(deal):
    assert sum(deal.chips) == 0
    if deal.contract is None:
        assert not deal.played and not any(deal.chips)
        return
    assert deal.is_made == deal.contract.is_made(sum(deal.tricks[seat] for seat in deal.bidders))
    assert all((deal.chips[seat] > 0) == (deal.is_made == (seat in deal.bidders)) for seat in SEATS)
    assert min(map(abs, deal.chips)) >= deal.rules.values[deal.contract]
    assert len(deal.played) == 52 or (deal.trump is None and not deal.is_made)


@pytest.mark.parametrize("rules", EVERY_RULES, ids=lambda rules: "+".join(map(str, rules.variants)) or "standard")
@settings(max_examples=8, derandomize=True, database=None, deadline=None)
@given(seed=st.integers(0, 2**32), values=host_values)
def test_a_random_deal_keeps_the_rules_and_replays(rules, seed, values):
    rng, rules = Random(seed), Rules(rules.variants, values)
    history = list(positions(f"{seed} {rules}", rules))
    for deal in history:
        check_position(deal)
    check_ending(deal)

    replay = Deal(map(deal.dealt, SEATS), deal.dealer, deal.turned, rules)
    replay.thrown_in = deal.thrown_in
    for move in deal.move_ids:
        replay.apply_id(move)
    assert state(replay) == state(deal)

    for position in rng.sample(history, 3):
        view = position.view(rng.choice(SEATS))
        sample = view.sample(rng)
        assert sample.view(view.seat) == view
        check_position(sample)
