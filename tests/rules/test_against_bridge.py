"""Bridge follows suit and awards tricks as Solo Whist does, so OpenSpiel's bridge is an outside check of both."""

import re
from random import Random

import pyspiel
import pytest
from example_deals import after

from arena.rules import PACK, SEATS, Deal, Seat, Suit, winning_card

BRIDGE = pyspiel.load_game("bridge(use_double_dummy_result=false)")
PASS, ONE_CLUB, ONE_NO_TRUMP = 52, 55, 59
ACTIONS = {card: 4 * (card.rank - 2) + 3 - card.suit for card in PACK}
CARDS = {action: card for card, action in ACTIONS.items()}


def bridge_table(deal):
    """The same hands and trumps, with N as declarer so that E leads."""
    table = BRIDGE.new_initial_state()
    for round_of_cards in zip(*map(deal.hand, SEATS), strict=True):
        for card in round_of_cards:
            table.apply_action(ACTIONS[card])
    for call in (ONE_CLUB + 3 - deal.trump if deal.trump else ONE_NO_TRUMP, PASS, PASS, PASS):
        table.apply_action(call)
    return table


def legal_cards(table):
    return tuple(sorted(CARDS[action] for action in table.legal_actions()))


@pytest.mark.parametrize("trump", [*Suit, None], ids=str)
def test_legal_cards_and_trick_winners_agree(trump):
    rng = Random(str(trump))
    for _ in range(60):
        deal = after(
            Deal.shuffled(rng, Seat.N), f"abundance pass pass pass {trump}" if trump else "misere pass pass pass"
        )
        # Without trumps every contract can end early. This one must not, to be compared for all 13 tricks.
        deal._ends_play = ()
        table = bridge_table(deal)
        while not table.is_terminal():
            assert deal.legal == legal_cards(table)
            card = rng.choice(deal.legal)
            deal.apply(card)
            table.apply_action(ACTIONS[card])
        winners = [Seat[initial] for initial in re.findall(r"Won by ([NESW])", str(table))]
        assert deal.is_over
        assert list(deal.played_by[4::4]) == winners[:12]
        assert deal.tricks == tuple(map(winners.count, SEATS))
        for start, winner in zip(range(0, 52, 4), winners, strict=True):
            assert winning_card(deal.played[start : start + 4], trump) in deal.dealt(winner)
