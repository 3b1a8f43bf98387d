"""One trick, and the tricks of a deal."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.rules.cards import SEATS, Card, Seat, Suit, winning_card

_SIZE = len(SEATS)


class Trick(NamedTuple):
    """The cards of one trick, complete or not, with the lead first. A trick has at least one card."""

    leader: Seat
    cards: tuple[Card, ...]
    trump: Suit | None

    def __str__(self) -> str:
        return "  ".join(f"{seat} {card}" for seat, card in self.plays)

    @property
    def led(self) -> Suit:
        return self.cards[0].suit

    @property
    def plays(self) -> tuple[tuple[Seat, Card], ...]:
        """The cards in order, each as a pair of the seat that played it and the card."""
        return tuple(zip(self.leader.clockwise(), self.cards, strict=False))

    @property
    def is_complete(self) -> bool:
        return len(self.cards) == _SIZE

    @property
    def winning(self) -> tuple[Seat, Card]:
        """The seat that is winning the trick so far, and that seat's card."""
        card = winning_card(self.cards, self.trump)
        return SEATS[(self.leader + self.cards.index(card)) % _SIZE], card

    @property
    def winner(self) -> Seat:
        """The seat that has taken the trick, or is winning it so far."""
        return self.winning[0]


def tricks_of(played: tuple[Card, ...], played_by: Sequence[Seat], trump: Suit | None) -> tuple[Trick, ...]:
    """Divide the cards played into tricks, of which the last may be incomplete."""
    return tuple([Trick(played_by[at], played[at : at + _SIZE], trump) for at in range(0, len(played), _SIZE)])


def trick_in_progress(played: tuple[Card, ...], played_by: Sequence[Seat], trump: Suit | None) -> Trick | None:
    """Return the incomplete trick that the cards played end with, or None when the next card is a lead."""
    count = len(played) % _SIZE
    return Trick(played_by[-count], played[-count:], trump) if count else None
