"""Playing a layout to the end with a quick policy, many times faster than a `Deal` could."""

from collections.abc import Collection
from typing import NamedTuple

from masks import SUIT_MASKS, SUIT_OF, Layout
from misere_policy import MiserePolicy
from trick_policy import TrickPolicy

from arena.rules import Contract, Rules


class Terms:
    """A contract as a search needs it."""

    def __init__(self, rules: Rules, contract: Contract, bidders: Collection[int], trump: int | None) -> None:
        self.is_bidder = [seat in bidders for seat in range(4)]
        self.is_misere = contract.is_misere
        self.trumps = 0 if trump is None else SUIT_MASKS[trump]
        self.payments = [rules.payment(contract, tricks) for tricks in range(14)]
        """What the bidders collect from an opponent, by the tricks that they take."""
        self.policy = (
            MiserePolicy(min(bidders), contract is Contract.OPEN_MISERE)
            if contract.is_misere
            else TrickPolicy(self.is_bidder, self.trumps)
        )


class Point(NamedTuple):
    """Where the play stands, apart from the hands."""

    seat: int
    """Who is to play."""
    taken: int = 0
    """By the bidders."""
    placed: int = 0
    """How many cards are in the trick. With none, the fields that follow mean nothing."""
    led: int = 0
    best: int = 0
    winner: int = 0


def play_out(terms: Terms, layout: Layout, point: Point, card: int = 0) -> int:
    """The tricks that the bidders end with. The first card played is `card`, if one is given."""
    hands = list(layout)
    seat, taken, placed, led, best, winner = point
    lead, follow, trumps = terms.policy.lead, terms.policy.follow, terms.trumps
    while hands[seat]:
        if not placed:
            best = card or lead(hands, seat)
            hands[seat] ^= best
            led, winner, card = SUIT_OF[best.bit_length()], seat, 0
            seat, placed = (seat + 1) % 4, 1
        while placed < 4:
            card = card or follow(hands, seat, 3 - placed, led, best, winner)
            hands[seat] ^= card
            if card > best if card & SUIT_OF[best.bit_length()] else card & trumps:
                best, winner = card, seat
            seat, placed, card = (seat + 1) % 4, placed + 1, 0
        seat, placed = winner, 0
        if terms.is_bidder[winner]:
            taken += 1
            if terms.is_misere:
                break
    return taken
