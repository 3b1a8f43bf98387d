"""What a careful player keeps in mind during the play."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache

from arena.sdk import Card, Seat, Suit, Turn

Holding = Sequence[Card]
"""Cards of one suit, lowest first."""


def by_suit(cards: Sequence[Card]) -> list[Holding]:
    """Split cards that are in order of id into their four holdings."""
    hearts, diamonds, clubs = bisect_left(cards, 13), bisect_left(cards, 26), bisect_left(cards, 39)
    return [cards[:hearts], cards[hearts:diamonds], cards[diamonds:clubs], cards[clubs:]]


@cache
def _sides(seat: Seat, bidders: tuple[Seat, ...]) -> tuple[Sequence[Seat], Sequence[Seat], Sequence[Seat]]:
    """The other seats from the left, and those of them that are opponents and partners."""
    others = seat.clockwise()[1:]
    opponents = [other for other in others if (other in bidders) != (seat in bidders)]
    return others, opponents, [other for other in others if other not in opponents]


class Position:
    def __init__(self, turn: Turn[Card]) -> None:
        self.legal = turn.legal
        self.trump = turn.trump
        self.trick = turn.trick
        self.bidders = turn.bidders
        self.is_bidder = turn.seat in turn.bidders
        self.mine = by_suit(turn.hand)
        self.out = by_suit(turn.unseen)
        """What the other three hold between them."""
        self.holdings = [holding for holding in self.mine if holding]
        others, self.opponents, self.partners = _sides(turn.seat, turn.bidders)
        self.still_to_play = others[: 3 - len(self.trick)]
        self._turn = turn
        self._voids: Sequence[frozenset[Suit]] = ()

    def winning(self) -> tuple[Card, Seat]:
        """The card that is winning the trick so far, and who played it."""
        trick = self._turn.current_trick
        assert trick
        seat, card = trick.winning
        return card, seat

    def may_hold(self, seat: Seat, suit: Suit) -> bool:
        self._voids = self._voids or self._turn.voids
        return bool(self.out[suit]) and suit not in self._voids[seat]

    def may_trump(self, seat: Seat, suit: Suit) -> bool:
        """Whether `seat` is known to be out of the plain suit `suit`, and not known to be out of trumps."""
        return self.trump is not None and not self.may_hold(seat, suit) and self.may_hold(seat, self.trump)

    def out_above(self, card: Card) -> int:
        return len(self.out[card.suit]) - bisect_right(self.out[card.suit], card)

    def out_below(self, card: Card) -> int:
        return bisect_left(self.out[card.suit], card)

    def is_master(self, card: Card) -> bool:
        out = self.out[card.suit]
        return not out or card > out[-1]
