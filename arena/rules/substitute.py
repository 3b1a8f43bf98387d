"""The fixed moves that stand in for a bot that fails."""

from collections.abc import Iterable, Sequence

from arena.rules.cards import SUITS, Card, Suit
from arena.rules.contracts import Call
from arena.rules.deal import Deal, Phase
from arena.rules.moves import Move

FINE = 3
"""Chips that a fault costs, once per deal."""


def longest_suit(hand: Sequence[Card]) -> Suit:
    """Ties go in the order S, H, D, C."""
    return max(SUITS, key=[card.suit for card in hand].count)


def lowest_card(cards: Iterable[Card]) -> Card:
    """Ties go in the order S, H, D, C."""
    return min(cards, key=lambda card: (card.rank, card.suit))


def substitute(deal: Deal) -> Move:
    if deal.phase is Phase.TRUMP_CHOICE:
        return longest_suit(deal.hand(deal.bidders[0]))
    return lowest_card(map(Card, deal.legal_ids)) if deal.phase is Phase.PLAY else Call.PASS
