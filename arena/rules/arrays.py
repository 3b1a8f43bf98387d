"""Playing many deals at once, in numpy.

The auction and the payments are tables made from `Auction` and `Rules`. Only following suit and taking a trick are
written again, and the tests hold them to `Deal` move for move.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from arena.rules.auction import Auction
from arena.rules.cards import PACK, SEATS, Seat
from arena.rules.contracts import CALLS, Contract
from arena.rules.deal import Deal, Phase
from arena.rules.dealing import MAX_GOULASHES
from arena.rules.errors import IllegalMove
from arena.rules.knowledge import Hand
from arena.rules.observations import (
    CARD_BIT,
    FIRST_ACTION,
    MOVES,
    NO_SEAT,
    NO_SUIT,
    SUIT_BITS,
    TRICK_NUMBER_BITS,
    Bits,
    Numbers,
    Sights,
    card_sets,
    strength,
    unpacked,
)
from arena.rules.variants import STANDARD, Rules

_AUCTION, _TRUMP_CHOICE, _PLAY, _OVER = map(int, Phase)
_LONGEST_DEAL = 80
_ALL_SUITS = 0b1111
_IS_MISERE = np.isin(range(len(CALLS)), [contract for contract in Contract if contract.is_misere])
_ABUNDANCE, _OPEN_MISERE, _DECLARED = map(int, (Contract.ABUNDANCE, Contract.OPEN_MISERE, Contract.ABUNDANCE_DECLARED))
# For each set of seats, with a bit for each, this gives the lowest seat in the set.
_FIRST_SEAT = np.array([0, *((bits & -bits).bit_length() - 1 for bits in range(1, 16))])


class _Tables(NamedTuple):
    """The rules as arrays, with a row for each position of an auction. The first four are the openings, by dealer."""

    after: Numbers
    to_speak: Numbers
    legal: Bits
    contract: Numbers
    bidders: Numbers
    payment: Numbers
    """The payments alone are indexed by contract and tricks, and not by position."""


@cache
def _tables(rules: Rules) -> _Tables:
    positions, after = [Auction.opening(dealer, rules) for dealer in SEATS], []
    # The list grows while it is walked, so the loop reaches every position.
    for position in positions:
        after.append([0] * len(CALLS))
        for call in position.legal:
            after[-1][call] = len(positions)
            positions.append(position.after(call))
    payment = np.zeros((len(CALLS), 14), int)
    for contract in Contract:
        payment[contract] = [rules.payment(contract, tricks) for tricks in range(14)]
    return _Tables(
        np.array(after, np.int32),
        np.array([NO_SEAT if each.to_speak is None else int(each.to_speak) for each in positions]),
        np.array([sum(1 << call for call in each.legal) for each in positions], np.uint64),
        np.array([int(each.contract or 0) for each in positions]),
        np.array([sum(1 << seat for seat in each.bidders) for each in positions]),
        payment,
    )


class Deals:
    """The whole state of `count` deals, each in any phase, as arrays with a row for each deal.

    An argument called `which` is an array of the numbers of some of the deals. `hands` has a set of cards for each
    seat, as a number with a bit for each card's id.
    """

    def __init__(self, count: int, rules: Rules = STANDARD) -> None:
        """Make room for the deals. Each counts as over until it is dealt."""
        self.rules, self._tables = rules, _tables(rules)
        self.hands, self.dealt, self._played, self._trick_number = np.zeros((4, count, 4), np.uint64)
        self.tricks, self._calls, self._voids = np.zeros((3, count, 4), int)
        self.thrown_in = np.zeros((count, MAX_GOULASHES, 4), np.uint64)
        self._legal, self._trick = np.zeros((2, count), np.uint64)
        self.phase = np.full(count, _OVER)
        self.to_move, self.dealer, self.turned, self.contract, self.bidders, self.trump = np.zeros((6, count), int)
        self._position, self._cards, self._leader, self._winner, self._led, self._best = np.zeros((6, count), int)
        self.moves, self.move_count = np.zeros((count, _LONGEST_DEAL), np.uint8), np.zeros(count, int)

    @staticmethod
    def of(deals: Sequence[Deal]) -> "Deals":
        """Return these deals as they were dealt, before any move. They must all have the same rules."""
        many = Deals(len(deals), deals[0].rules)
        for number, deal in enumerate(deals):
            many.set(number, deal)
        return many

    def set(self, number: int, deal: Deal) -> None:
        """Replace the deal of that number with `deal`, as it was dealt."""
        hands = [[sum([1 << card for card in deal.dealt(seat)]) for seat in SEATS]]
        self.deal(np.array([number]), np.array(hands, np.uint64), int(deal.dealer), int(deal.turned))
        for goulash, earlier in enumerate(deal.thrown_in):
            self.thrown_in[number, goulash] = [sum([1 << card for card in hand]) for hand in earlier]

    def shuffle(self, which: Numbers, dealer: Numbers, rng: np.random.Generator) -> None:
        """Begin some of the deals afresh, with random hands."""
        hands = rng.permuted(np.tile(np.arange(52), (len(which), 1)), axis=1).reshape(-1, 4, 13)
        self.deal(which, card_sets(hands), dealer, hands[np.arange(len(which)), dealer, 0])

    def deal(self, which: Numbers, hands: Bits, dealer: Numbers | int, turned: Numbers | int) -> None:
        """Begin some of the deals afresh, with the given hands."""
        self.hands[which] = self.dealt[which] = hands
        self.dealer[which], self.turned[which], self.phase[which] = dealer, turned, _AUCTION
        for emptied in (self._played, self._trick_number, self.tricks, self._calls, self._voids, self.thrown_in):
            emptied[which] = 0
        self._trick[which] = self._cards[which] = self.move_count[which] = 0
        self._leader[which] = self._winner[which] = NO_SEAT
        self.trump[which] = self._led[which] = NO_SUIT
        self._reach(which, self.dealer[which])

    def as_deal(self, number: int) -> Deal:
        """Return one of the deals as a `Deal`, at the same position."""

        def hands_in(sets: Bits) -> tuple[Hand, ...]:
            return tuple(tuple(PACK[card] for card in hand.nonzero()[0]) for hand in unpacked(sets, 52))

        deal = Deal(hands_in(self.dealt[number]), Seat(int(self.dealer[number])), PACK[self.turned[number]], self.rules)
        deal.thrown_in = tuple(hands_in(sets) for sets in self.thrown_in[number] if sets.any())
        for move in self.moves[number, : self.move_count[number]].tolist():
            deal.apply_id(move)
        return deal

    def apply(self, which: Numbers, actions: Numbers) -> None:
        """Make one move in each of some deals. An illegal action raises `IllegalMove`, and then no deal has changed."""
        phase = self.phase[which]
        moves = actions - FIRST_ACTION[phase]
        is_legal = (self._legal[which] & CARD_BIT[np.where((moves >= 0) & (moves < 52), moves, -1)]) > 0
        if not is_legal.all():
            number, action = which[is_legal.argmin()], actions[is_legal.argmin()]
            move = f", which is {MOVES[action]}" if 0 <= action < len(MOVES) else ""
            raise IllegalMove(f"in deal {number}, the mask does not allow action {action}{move}")
        self.moves[which, self.move_count[which]] = moves
        self.move_count[which] += 1
        for each, make in ((_AUCTION, self._call), (_TRUMP_CHOICE, self._begin_play), (_PLAY, self._play)):
            if (chosen := phase == each).any():
                make(which[chosen], moves[chosen])

    def chips(self, which: Numbers) -> Numbers:
        """Return what N, E, S and W collect in each of some deals, which must be over."""
        is_bidder = self.bidders[which, None] >> np.arange(4) & 1
        payment = self._tables.payment[self.contract[which], (self.tricks[which] * is_bidder).sum(axis=1)]
        shares = np.where(is_bidder, np.where(is_bidder.sum(axis=1, keepdims=True) == 1, 3, 1), -1)
        return np.asarray(shares * payment[:, None])

    def sights(self, which: Numbers) -> Sights:
        """Return what the seat to move may know in each of some deals."""
        seat, contract, bidders = self.to_move[which], self.contract[which], self.bidders[which]
        is_open = (contract == _OPEN_MISERE) & (self._cards[which] >= 4)
        return Sights(
            seat=seat,
            phase=self.phase[which],
            hand=self.hands[which, seat],
            legal=self._legal[which],
            played=self._played.take(which, axis=0),
            trick=self._trick[which],
            trick_number=self._trick_number.take(which, axis=0),
            turned=self.turned[which],
            open_hand=self.hands[which, _FIRST_SEAT[bidders]] * is_open,
            thrown_in=self.thrown_in[which, :, seat],
            calls=self._calls.take(which, axis=0),
            voids=self._voids.take(which, axis=0),
            tricks=self.tricks.take(which, axis=0),
            dealer=self.dealer[which],
            bidders=bidders,
            leader=self._leader[which],
            winner=self._winner[which],
            contract=contract,
            trump=self.trump[which],
            led=self._led[which],
        )

    def _call(self, which: Numbers, calls: Numbers) -> None:
        self._calls[which, self.to_move[which]] |= 1 << calls
        self._reach(which, self._tables.after[self._position[which], calls])
        closed = which[self.to_move[which] == NO_SEAT]
        contract = self.contract[closed]
        self._end(closed[contract == 0])

        naming = closed[contract == _ABUNDANCE]
        self.phase[naming], self._legal[naming] = _TRUMP_CHOICE, _ALL_SUITS
        self.to_move[naming] = _FIRST_SEAT[self.bidders[naming]]

        has_trumps, is_ready = ~_IS_MISERE[contract] & (contract != _DECLARED), ~np.isin(contract, (0, _ABUNDANCE))
        self._begin_play(closed[is_ready], np.where(has_trumps, self.turned[closed] // 13, NO_SUIT)[is_ready])

    def _reach(self, which: Numbers, position: Numbers) -> None:
        """Move some of the deals to the given positions of the auction."""
        tables = self._tables
        self._position[which], self._legal[which] = position, tables.legal[position]
        self.to_move[which] = tables.to_speak[position]
        self.contract[which], self.bidders[which] = tables.contract[position], tables.bidders[position]

    def _begin_play(self, which: Numbers, trump: Numbers) -> None:
        eldest = (self.dealer[which] + 1) % 4
        leader = np.where(self.contract[which] == _DECLARED, _FIRST_SEAT[self.bidders[which]], eldest)
        self.phase[which], self.trump[which], self.to_move[which] = _PLAY, trump, leader
        self._legal[which] = self.hands[which, leader]

    def _play(self, which: Numbers, cards: Numbers) -> None:
        seat, before, bit = self.to_move[which], self._cards[which], CARD_BIT[cards]
        is_lead, is_last = before % 4 == 0, before % 4 == 3
        led = np.where(is_lead, cards // 13, self._led[which])
        self.hands[which, seat] ^= bit
        self._played[which, seat] |= bit
        self._trick_number[which] |= bit[:, None] * TRICK_NUMBER_BITS[before // 4]
        self._voids[which, seat] |= (cards // 13 != led) << led
        power, best = strength(cards, led, self.trump[which]), np.where(is_lead, 0, self._best[which])
        winner = np.where(power > best, seat, self._winner[which])

        self._cards[which], self._best[which] = before + 1, np.maximum(power, best)
        self._trick[which] = (self._trick[which] | bit) * ~is_last
        self._leader[which] = np.where(is_last, NO_SEAT, np.where(is_lead, seat, self._leader[which]))
        self._winner[which] = np.where(is_last, NO_SEAT, winner)
        self._led[which] = led = np.where(is_last, NO_SUIT, led)
        self.to_move[which] = seat = np.where(is_last, winner, (seat + 1) % 4)
        hand = self.hands[which, seat]
        following = hand & SUIT_BITS[led]
        self._legal[which] = np.where(following, following, hand)

        taken, taker = which[is_last], winner[is_last]
        self.tricks[taken, taker] += 1
        contract, by_bidder = self.contract[taken], self.bidders[taken] >> taker & 1 == 1
        is_lost = np.where(by_bidder, _IS_MISERE[contract], contract == _DECLARED)
        self._end(taken[is_lost | (self._cards[taken] == 52)])

    def _end(self, which: Numbers) -> None:
        self.phase[which], self._legal[which], self.to_move[which] = _OVER, 0, 0
