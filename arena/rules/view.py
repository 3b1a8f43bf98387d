"""What one seat may know."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from arena.rules.auction import Auction
from arena.rules.cards import PACK, SEATS, Card, Seat, Suit
from arena.rules.contracts import Call, Contract
from arena.rules.deal import Deal, Hand, Move, Phase
from arena.rules.sampling import share_out
from arena.rules.variants import Rules


class View:
    """A seat's knowledge at one moment. It keeps no hold on the deal, and so on no hidden card."""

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

    def __init__(self, deal: Deal, seat: Seat) -> None:
        self.rules = deal.rules
        self.seat = seat
        self.dealer = deal.dealer
        self.turned = deal.turned
        self.hand = deal.hand(seat)
        self.calls = deal.calls
        self.contract = deal.contract
        self.bidders = deal.bidders
        self.trump = deal.trump
        self.played = deal.played
        self.played_by = deal.played_by
        self.tricks = deal.tricks
        self.open_hand = deal.hand(deal.open_seat) if deal.open_seat else ()
        self.thrown_in = tuple(hands[seat] for hands in deal.thrown_in)
        self.legal = deal.legal if deal.to_move is seat else ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and all(getattr(self, name) == getattr(other, name) for name in _FIELDS)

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
    def partners(self) -> tuple[Seat, ...]:
        """The other seats on this seat's side, whether it bids or defends."""
        if not self.bidders:
            return ()
        is_bidder = self.seat in self.bidders
        return tuple(seat for seat in SEATS if seat is not self.seat and (seat in self.bidders) == is_bidder)

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that the other three still hold, in order of id."""
        gone = {*self.hand, *self.played}
        return tuple([card for card in PACK if card not in gone])

    @property
    def voids(self) -> tuple[frozenset[Suit], ...]:
        """For N, E, S and W, the suits in which each has failed to follow."""
        voids: list[set[Suit]] = [set(), set(), set(), set()]
        played = self.played
        for index, seat in enumerate(self.played_by):
            led = played[index & ~3].suit
            if played[index].suit is not led:
                voids[seat].add(led)
        return tuple(map(frozenset, voids))

    def sample(self, rng: Random) -> Deal:
        """One deal from `samples`."""
        return next(self.samples(rng))

    def samples(self, rng: Random) -> Iterator[Deal]:
        """Deals without end that stand where this one does, and would give this seat this view.

        Every layout that agrees with the cards played, the voids shown, the turned card and any open hand is equally
        likely. Nothing is read into the calls, or into the hands thrown in before a goulash.
        """
        known: list[set[Card]] = [set(), set(), set(), set()]
        known[self.seat].update(self.hand)
        if self.open_hand:
            known[self.bidders[0]].update(self.open_hand)
        if self.turned not in self.played:
            known[self.dealer].add(self.turned)
        room = [13 - self.played_by.count(seat) - len(known[seat]) for seat in SEATS]
        hidden = [card for card in self.unseen if not any(card in cards for cards in known)]

        position = None
        for shares in share_out(hidden, room, self.voids, rng):
            hands = [sorted([*known[seat], *shares[seat]]) for seat in SEATS]
            position = position or self._replayed(hands)
            yield position._with_hands(hands)

    def _replayed(self, hands: list[list[Card]]) -> Deal:
        dealt = [list(hand) for hand in hands]
        for seat, card in zip(self.played_by, self.played, strict=True):
            dealt[seat].append(card)
        deal = Deal(dealt, self.dealer, self.turned, self.rules)
        deal.thrown_in = tuple(tuple(hand if seat is self.seat else () for seat in SEATS) for hand in self.thrown_in)
        for _, call in self.calls:
            deal.apply_id(call)
        if deal.phase is Phase.TRUMP_CHOICE and self.trump:
            deal.apply_id(self.trump)
        for card in self.played:
            deal.apply_id(card)
        return deal


_FIELDS = tuple(View.__annotations__)
