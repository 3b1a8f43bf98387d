"""What one seat may know of a deal, and what follows from that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from random import Random

from arena.rules.auction import Auction
from arena.rules.cards import PACK, SEATS, SUITS, Card, Seat, Suit
from arena.rules.contracts import Call, Contract
from arena.rules.moves import Move
from arena.rules.sampling import share_out
from arena.rules.trick import Trick, trick_in_progress, tricks_of
from arena.rules.variants import Rules

Hand = tuple[Card, ...]

# Most bots ask for the unseen cards and the voids at every turn, so those are worked out on bytes.
_PACK_IDS = bytes(PACK)
_SUIT_IDS = bytes([card.suit for card in PACK]).ljust(256)
_FOLLOWED = [bytes([suit] * 4) for suit in SUITS]
_NO_SUITS = frozenset[Suit]()
_ONE_SUIT = [frozenset([suit]) for suit in SUITS]

ID_WIDTHS = (5, 2, 4, 24, 24, 13, 13, 13, 52, 52, 39)
"""These are the widths in bytes of the parts of `Knowledge.ids`."""
PLUS_ONE = bytes([*range(1, 256), 0])
"""This table for `bytes.translate` turns ids into the numbers that the protocol has for them."""


def padded_ids(parts: Iterable[Iterable[int]]) -> bytes:
    """Join the parts of `Knowledge.ids`, each padded with zeros to its width."""
    return b"".join([bytes(part).ljust(width, b"\0") for part, width in zip(parts, ID_WIDTHS, strict=True)])


class Knowledge:
    """Knowledge is what one seat can see of a deal. It is the base of `View`, with all that needs no `Deal`."""

    rules: Rules
    seat: Seat
    dealer: Seat
    turned: Card
    hand: Hand
    """The seat still holds these cards, which are in order of id."""
    calls: tuple[tuple[Seat, Call], ...]
    contract: Contract | None
    """The contract is None during the auction, and for a deal that is thrown in."""
    bidders: tuple[Seat, ...]
    """These seats play the contract, the proposer first."""
    trump: Suit | None
    """This is None if there are no trumps, and also during the auction, when `turned` shows the likely suit."""
    played: tuple[Card, ...]
    """These are all the cards played, in order. Each four are a trick."""
    played_by: tuple[Seat, ...]
    tricks: tuple[int, ...]
    """These are the numbers of tricks taken by N, E, S and W."""
    open_hand: Hand
    """In an open misère, these are the bidder's cards once the first trick is complete."""
    thrown_in: tuple[Hand, ...]
    """In a goulash, this has the seat's own hand in each deal that was thrown in before it."""
    legal: tuple[Move, ...]
    """These are the seat's legal moves. There are none unless it is this seat's turn."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and all(getattr(self, name) == getattr(other, name) for name in _FIELDS)

    def __hash__(self) -> int:
        return hash((self.seat, self.hand, self.calls, self.played))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in _FIELDS)})"

    @property
    def auction(self) -> Auction:
        """The position that the auction has reached."""
        auction = Auction.opening(self.dealer, self.rules)
        for _, call in self.calls:
            auction = auction.after(call)
        return auction

    @property
    def trick(self) -> tuple[Card, ...]:
        """The cards of the trick in progress, the lead first."""
        return self.played[len(self.played) & ~3 :]

    @property
    def current_trick(self) -> Trick | None:
        """The trick in progress, or None when the next card is a lead."""
        return trick_in_progress(self.played, self.played_by, self.trump)

    @property
    def tricks_played(self) -> tuple[Trick, ...]:
        """Every trick so far, ending with any that is in progress."""
        return tricks_of(self.played, self.played_by, self.trump)

    @property
    def partners(self) -> tuple[Seat, ...]:
        """The other seats on this seat's side, whether it bids or defends."""
        if not self.bidders:
            return ()
        is_bidder = self.seat in self.bidders
        return tuple(seat for seat in SEATS if seat is not self.seat and (seat in self.bidders) == is_bidder)

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that the other three still hold, in order of id."""
        return tuple([PACK[card] for card in _PACK_IDS.translate(None, bytes(self.hand + self.played))])

    @property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """For N, E, S and W, the suits in which each has failed to follow."""
        voids, suits = [_NO_SUITS] * 4, bytes(self.played).translate(_SUIT_IDS)
        for lead in range(0, len(suits), 4):
            trick = suits[lead : lead + 4]
            if trick != _FOLLOWED[trick[0]]:
                for index, suit in enumerate(trick, lead):
                    if suit != trick[0]:
                        voids[self.played_by[index]] |= _ONE_SUIT[trick[0]]
        return tuple(voids)

    def ids(self) -> bytes:
        """Return the view as bytes of a fixed length, for numpy. Each id is raised by one, so that zero is nothing."""

        def raised(ids: Iterable[int]) -> bytes:
            return bytes(ids).translate(PLUS_ONE)

        scalars = (self.seat, self.dealer, self.turned, self.contract, self.trump)
        calls = ([call for _, call in self.calls], [seat for seat, _ in self.calls])
        cards = (self.hand, self.open_hand, self.legal, self.played, self.played_by, sum(self.thrown_in, ()))
        first = [0 if each is None else each + 1 for each in scalars]
        lists: list[Iterable[int]] = [*calls, *cards]
        return padded_ids((first, raised(self.bidders), self.tricks, *map(raised, lists)))

    def layouts(self, rng: Random) -> Iterator[list[list[Card]]]:
        """Yield the four remaining hands without end, drawn at random from all that agree with this knowledge."""
        known: list[set[Card]] = [set(), set(), set(), set()]
        known[self.seat].update(self.hand)
        if self.open_hand:
            known[self.bidders[0]].update(self.open_hand)
        if self.turned not in self.played:
            known[self.dealer].add(self.turned)
        room = [13 - self.played_by.count(seat) - len(known[seat]) for seat in SEATS]
        hidden = [card for card in self.unseen if not any(card in cards for cards in known)]

        for shares in share_out(hidden, room, self.voids, rng):
            yield [sorted([*known[seat], *shares[seat]]) for seat in SEATS]


_FIELDS = tuple(Knowledge.__annotations__)
