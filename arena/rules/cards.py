"""Seats, suits and cards."""

from __future__ import annotations

from collections.abc import Sequence

from arena.rules.named import Named


class Seat(Named):
    """A seat is one of the four sides of the table. Play goes clockwise: N, E, S, W."""

    N, E, S, W = range(4)

    @property
    def left(self) -> Seat:
        """The next seat clockwise."""
        return SEATS[(self + 1) % 4]

    def clockwise(self) -> tuple[Seat, ...]:
        """Return all four seats, clockwise from this one."""
        return SEATS[self:] + SEATS[:self]


class Suit(Named):
    """One of the four suits."""

    SPADES, HEARTS, DIAMONDS, CLUBS = range(4)

    def __str__(self) -> str:
        return self._name_[0]


SEATS = tuple(Seat)
SUITS = tuple(Suit)
JACK, QUEEN, KING, ACE = range(11, 15)


class Card(Named):
    """One of the 52 cards. Its id is 13 * suit + rank - 2, where ranks run from 2 to 14, the ace."""

    S2, S3, S4, S5, S6, S7, S8, S9, ST, SJ, SQ, SK, SA = range(13)
    H2, H3, H4, H5, H6, H7, H8, H9, HT, HJ, HQ, HK, HA = range(13, 26)
    D2, D3, D4, D5, D6, D7, D8, D9, DT, DJ, DQ, DK, DA = range(26, 39)
    C2, C3, C4, C5, C6, C7, C8, C9, CT, CJ, CQ, CK, CA = range(39, 52)

    def __init__(self, number: int) -> None:
        self.suit: Suit = SUITS[number // 13]
        self.rank: int = number % 13 + 2

    @staticmethod
    def of(suit: Suit, rank: int) -> Card:
        """Return the card of that suit and rank."""
        if not 2 <= rank <= ACE:
            raise ValueError(f"ranks run from 2 to {ACE}, not {rank}")
        return PACK[13 * suit + rank - 2]

    def beats(self, best: Card, trump: Suit | None) -> bool:
        """Return whether this card takes over a trick that `best` is winning."""
        return self > best if self.suit is best.suit else self.suit is trump


PACK = tuple(Card)


def cards(text: str) -> tuple[Card, ...]:
    """Read cards with spaces between them, such as `"SA HT D2"`."""
    return tuple(map(Card.parse, text.split()))


def winning_card(trick: Sequence[Card], trump: Suit | None) -> Card:
    """Return the card that is winning a trick, complete or not. The lead comes first in `trick`."""
    best = trick[0]
    for card in trick:
        if card.beats(best, trump):
            best = card
    return best
