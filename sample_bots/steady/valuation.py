"""What a hand is worth: in tricks with a given trump suit, and in danger at misère."""

from bisect import bisect_left
from collections.abc import Sequence

from position import Holding, by_suit

from arena.rules import ACE, JACK, KING, QUEEN, SUITS
from arena.sdk import Card, Suit

TRUMP_HONOURS = {ACE: 1.1, KING: 0.9, QUEEN: 0.6, JACK: 0.4, 10: 0.2}
PLAIN_HONOURS = {ACE: 1.0, KING: 0.65, QUEEN: 0.25, JACK: 0.1}
ACE_AND_KING = 0.25
"""Added for both in one plain suit, since that king cannot lose to the ace."""
TRUMP_LENGTH = (0.0, 0.0, 0.0, 0.0, 0.4, 1.0, 1.9, 2.9, 3.9, 5.0, 6.0, 7.0, 8.0, 9.0)
"""The tricks that so many trumps bring, apart from their honours."""
SHORT_SUIT = {0: 1.1, 1: 0.6, 2: 0.2}
"""What a plain suit of so few cards adds, in a hand with RUFFING_TRUMPS."""
RUFFING_TRUMPS = 3

DANGER_BY_PLACE = (1.0, 1.0, 0.6, 0.3, 0.1)
"""A suit's lowest cards matter most at misère, since few suits go round more than three times."""


def likely_tricks(holdings: Sequence[Holding], trump: Suit) -> float:
    trumps = holdings[trump]
    tricks = min(len(trumps), TRUMP_LENGTH[len(trumps)] + _honours(trumps, TRUMP_HONOURS))
    for suit in SUITS:
        if suit is not trump:
            tricks += _honours(holdings[suit], PLAIN_HONOURS)
            if len(holdings[suit]) > 1 and holdings[suit][-2].rank == KING:
                tricks += ACE_AND_KING
            if len(trumps) >= RUFFING_TRUMPS:
                tricks += SHORT_SUIT.get(len(holdings[suit]), 0)
    return tricks


def _honours(holding: Holding, worth: dict[int, float]) -> float:
    """An honour needs a card beside it for each that outranks it, or it may fall. Then it counts half."""
    return sum(
        [worth[card.rank] / (1 if len(holding) > ACE - card.rank else 2) for card in holding if card.rank in worth]
    )


def best_trumps(hand: Sequence[Card]) -> Suit:
    holdings = by_suit(hand)
    return max(SUITS, key=lambda suit: likely_tricks(holdings, suit))


def runs(holding: Holding) -> bool:
    """Whether leading from the top should take a trick with every card, when there are no trumps."""
    tops = sum([card.rank == ACE - place for place, card in enumerate(reversed(holding))])
    # Nobody is likely to hold more than two thirds of the missing cards.
    return tops == len(holding) or 3 * tops >= 2 * (13 - len(holding))


def danger(holding: Holding, out: Holding) -> float:
    """How easily a holding is forced to take a trick, when the others hold `out`.

    It is safe if no card is under its lowest, at most one under its second, two under its third, and so on: 2 4 6 8.
    """
    worst = 0.0
    for place, (card, weight) in enumerate(zip(holding[: len(out)], DANGER_BY_PLACE, strict=False)):
        worst = max(worst, weight * (bisect_left(out, card) - place))
    return worst
