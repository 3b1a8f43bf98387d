"""The fixed moves that stand in for a bot that fails."""

from collections.abc import Iterable, Sequence

from arena.rules.cards import SUITS, Card, Suit
from arena.rules.contracts import Call
from arena.rules.deal import Deal, Phase
from arena.rules.moves import Move

FINE = 3
"""A fault costs this many chips, at most once per deal."""


def longest_suit(hand: Sequence[Card]) -> Suit:
    """Return the suit of which the hand has most cards. Ties go in the order S, H, D, C."""
    return max(SUITS, key=[card.suit for card in hand].count)


def lowest_card(cards: Iterable[Card]) -> Card:
    """Return the card of the lowest rank. Ties go in the order S, H, D, C."""
    return min(cards, key=lambda card: (card.rank, card.suit))


def substitute(deal: Deal) -> Move:
    """Return the move that is made for a bot that fails: a pass, its longest suit, or its lowest legal card."""
    if deal.phase is Phase.TRUMP_CHOICE:
        return longest_suit(deal.hand(deal.bidders[0]))
    return lowest_card(map(Card, deal.legal_ids)) if deal.phase is Phase.PLAY else Call.PASS
