"""What a careful player keeps in mind during the play."""

from collections.abc import Iterable, Sequence

from arena.sdk import Card, Seat, Suit, Turn

Holding = Sequence[Card]
"""Cards of one suit, lowest first."""


def by_suit(cards: Iterable[Card]) -> list[list[Card]]:
    """Split cards that are in order of id into their four holdings."""
    holdings: list[list[Card]] = [[], [], [], []]
    for card in cards:
        holdings[card.suit].append(card)
    return holdings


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
        others = turn.seat.clockwise()[1:]
        self.opponents = [seat for seat in others if (seat in turn.bidders) != self.is_bidder]
        self.partners = [seat for seat in others if seat not in self.opponents]
        self.still_to_play = others[: 3 - len(self.trick)]
        self._turn = turn
        self._voids = turn.voids

    def winning(self) -> tuple[Card, Seat]:
        """The card that is winning the trick so far, and who played it."""
        trick = self._turn.current_trick
        assert trick
        seat, card = trick.winning
        return card, seat

    def may_hold(self, seat: Seat, suit: Suit) -> bool:
        return bool(self.out[suit]) and suit not in self._voids[seat]

    def may_trump(self, seat: Seat, suit: Suit) -> bool:
        """Whether `seat` is known to be out of the plain suit `suit`, and not known to be out of trumps."""
        return self.trump is not None and not self.may_hold(seat, suit) and self.may_hold(seat, self.trump)

    def out_above(self, card: Card) -> int:
        return sum([other > card for other in self.out[card.suit]])

    def out_below(self, card: Card) -> int:
        return sum([other < card for other in self.out[card.suit]])

    def is_master(self, card: Card) -> bool:
        out = self.out[card.suit]
        return not out or card > out[-1]
