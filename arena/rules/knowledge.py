"""What one seat may know."""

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
"""Of each part of `Knowledge.ids`."""
PLUS_ONE = bytes([*range(1, 256), 0])
"""For `bytes.translate`: from ids to the numbers that the protocol has for them."""


def padded_ids(parts: Iterable[Iterable[int]]) -> bytes:
    return b"".join([bytes(part).ljust(width, b"\0") for part, width in zip(parts, ID_WIDTHS, strict=True)])


class Knowledge:
    """All of a `View` that needs no `Deal`."""

    rules: Rules
    seat: Seat
    dealer: Seat
    turned: Card
    hand: Hand
    """The cards still held, in order of id."""
    calls: tuple[tuple[Seat, Call], ...]
    contract: Contract | None
    """None during the auction, and for a deal that is thrown in."""
    bidders: tuple[Seat, ...]
    """Who plays the contract, the proposer first."""
    trump: Suit | None
    """None during the auction, too: see `turned`."""
    played: tuple[Card, ...]
    """Every card played, in order. Each four are a trick."""
    played_by: tuple[Seat, ...]
    tricks: tuple[int, ...]
    """The tricks taken by N, E, S and W."""
    open_hand: Hand
    """The bidder's cards in an open misère, once the first trick is complete."""
    thrown_in: tuple[Hand, ...]
    """In a goulash, this seat's hand in each deal that was thrown in before it."""
    legal: tuple[Move, ...]
    """Empty unless it is this seat's move."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and all(getattr(self, name) == getattr(other, name) for name in _FIELDS)

    def __hash__(self) -> int:
        return hash((self.seat, self.hand, self.calls, self.played))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in _FIELDS)})"

    @property
    def auction(self) -> Auction:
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
        """All of it, for numpy to read. As in the protocol, each id is one more, so that zero is nothing."""

        def raised(ids: Iterable[int]) -> bytes:
            return bytes(ids).translate(PLUS_ONE)

        scalars = (self.seat, self.dealer, self.turned, self.contract, self.trump)
        calls = ([call for _, call in self.calls], [seat for seat, _ in self.calls])
        cards = (self.hand, self.open_hand, self.legal, self.played, self.played_by, sum(self.thrown_in, ()))
        first = [0 if each is None else each + 1 for each in scalars]
        lists: list[Iterable[int]] = [*calls, *cards]
        return padded_ids((first, raised(self.bidders), self.tricks, *map(raised, lists)))

    def layouts(self, rng: Random) -> Iterator[list[list[Card]]]:
        """The four remaining hands, drawn without end from all that agree with this knowledge."""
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
