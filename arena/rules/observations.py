"""What a seat knows, as a row of zeros and ones for a neural network. docs/training.md has the layout.

This module needs numpy. Within it, a set of cards is a 64-bit number with a bit for each card's id.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rules.cards import PACK, SUITS
from arena.rules.contracts import CALLS, Contract
from arena.rules.deal import Phase
from arena.rules.dealing import MAX_GOULASHES
from arena.rules.knowledge import ID_WIDTHS, Knowledge
from arena.rules.moves import Move

Bits = NDArray[np.uint64]
Numbers = NDArray[Any]

MOVES: tuple[Move, ...] = (*PACK, *CALLS, *SUITS)
"""An action is an index into these moves."""
ACTIONS, FIRST_CALL, FIRST_SUIT = len(MOVES), len(PACK), len(PACK) + len(CALLS)
FIRST_ACTION = np.array([FIRST_CALL, FIRST_SUIT, 0, 0])
"""For each phase, this is the action of the move whose id is zero."""
NO_SUIT = len(SUITS)
NO_SEAT = 4

_CARD_SETS = 12 + MAX_GOULASHES
_OF_A_SEAT, _OF_THE_DEAL = 30, 18
_SEATS_AT, _DEAL_AT = 52 * _CARD_SETS, 52 * _CARD_SETS + 4 * _OF_A_SEAT
FEATURES = _DEAL_AT + _OF_THE_DEAL

CARD_BIT = np.array([1 << card for card in PACK] + [0], np.uint64)
"""This is each card's bit, by its id. The last item is empty, for the index -1 that stands for no card."""
SUIT_BITS = np.array([0x1FFF << 13 * suit for suit in SUITS] + [0], np.uint64)
TRICK_NUMBER_BITS = (np.arange(1, 15)[:, None] >> np.arange(4) & 1).astype(np.uint64)
_ONE_HOT = np.array([1, 2, 4, 8, 0])
_CLOCKWISE = (np.arange(4)[:, None] + np.arange(4)) % 4


class Parts(NamedTuple):
    """The parts of some observations, as named views of the array. Seats count clockwise from the seat to move."""

    hand: Numbers
    played: Numbers
    trick: Numbers
    trick_number: Numbers
    turned: Numbers
    open_hand: Numbers
    thrown_in: Numbers
    calls: Numbers
    voids: Numbers
    tricks: Numbers
    dealer: Numbers
    bidders: Numbers
    leader: Numbers
    winner: Numbers
    phase: Numbers
    contract: Numbers
    trump: Numbers
    led: Numbers


def parts_of(observations: Numbers) -> Parts:
    """Split a batch of observations into its named parts."""
    cards = observations[:, :_SEATS_AT].reshape(-1, _CARD_SETS, 52)
    seats = observations[:, _SEATS_AT:_DEAL_AT].reshape(-1, 4, _OF_A_SEAT)
    return Parts(
        *(cards[:, 0], cards[:, 1:5], cards[:, 5], cards[:, 6:10], cards[:, 10], cards[:, 11], cards[:, 12:]),
        *(seats[..., :9], seats[..., 9:13], seats[..., 13:26], *np.moveaxis(seats[..., 26:], 2, 0)),
        *np.split(observations[:, _DEAL_AT:], [3, 10, 14], axis=1),
    )


class Sights(NamedTuple):
    """Sights are what the seat to move may know in each of some deals. A row of four is for N, E, S and W."""

    seat: Numbers
    phase: Numbers
    hand: Bits
    legal: Bits
    """This has a bit for the id of each legal move."""
    played: Bits
    trick: Bits
    trick_number: Bits
    """For each binary digit of a trick's number, this has the cards played to the tricks in which it is set."""
    turned: Numbers
    open_hand: Bits
    thrown_in: Bits
    calls: Numbers
    """For each seat, this has a bit for each call that the seat has made."""
    voids: Numbers
    tricks: Numbers
    dealer: Numbers
    bidders: Numbers
    """This has a bit for each seat that is a bidder."""
    leader: Numbers
    winner: Numbers
    contract: Numbers
    """This is the contract's id, or zero if there is no contract yet."""
    trump: Numbers
    led: Numbers

    def observations(self) -> NDArray[np.uint8]:
        """Return a row of `FEATURES` zeros and ones for each deal."""
        count = len(self.seat)
        # These indices take the items of a flattened array with rows of four, clockwise from the seat to move.
        order = _CLOCKWISE[self.seat] + 4 * np.arange(count)[:, None]
        sets = np.column_stack(
            (
                *(self.hand, self.played.take(order), self.trick, self.trick_number),
                *(CARD_BIT[self.turned], self.open_hand, self.thrown_in),
            )
        )
        # Four roles each have four bits, one for each seat. The next lines turn that into four bits for each seat.
        roles = _ONE_HOT[self.dealer] | self.bidders << 4 | _ONE_HOT[self.leader] << 8 | _ONE_HOT[self.winner] << 12
        roles = roles[:, None] >> np.arange(4) & 0x1111
        roles = (roles | roles >> 3 | roles >> 6 | roles >> 9) & 0xF
        # Each seat's features, and then the deal's, are packed into one number in the order of `Parts`.
        seats = self.calls | self.voids << 9 | (1 << self.tricks) - 1 << 13 | roles << 26
        contract = 1 << self.contract >> min(Contract)
        deal = (1 << self.phase) & 7 | contract << 3 | _ONE_HOT[self.trump] << 10 | _ONE_HOT[self.led] << 14

        rows = np.empty((count, FEATURES), np.uint8)
        rows[:, :_SEATS_AT].reshape(count, _CARD_SETS, 52)[:] = unpacked(sets, 52)
        rows[:, _SEATS_AT:_DEAL_AT].reshape(count, 4, _OF_A_SEAT)[:] = unpacked(seats.take(order), _OF_A_SEAT)
        rows[:, _DEAL_AT:] = unpacked(deal, _OF_THE_DEAL)
        return rows

    def masks(self) -> NDArray[np.bool_]:
        """Return a row for each deal that says which of the actions are legal."""
        bits, phase = unpacked(self.legal, 52).view(bool), self.phase[:, None]
        calls, suits = bits[:, : len(CALLS)] & (phase == 0), bits[:, : len(SUITS)] & (phase == 1)
        return np.hstack([bits & (phase == int(Phase.PLAY)), calls, suits])


def unpacked(numbers: Numbers, bits: int) -> NDArray[np.uint8]:
    """Return each number's lowest `bits` bits, lowest first, along a new last axis."""
    as_bytes = np.ascontiguousarray(numbers, "<u8").reshape(-1).view(np.uint8)
    return np.unpackbits(as_bytes, bitorder="little").reshape(*numbers.shape, 64)[..., :bits]


def card_sets(cards: Numbers) -> Bits:
    """Turn the cards' ids along the last axis into one set of cards."""
    sets: Bits = CARD_BIT[cards].sum(axis=-1, dtype=np.uint64)
    return sets


def strength(cards: Numbers, led: Numbers, trump: Numbers) -> Numbers:
    """Return a number for each card, such that the card with the highest number takes the trick."""
    suits = cards // 13
    return np.where(suits == trump, 100 + cards, np.where(suits == led, 1 + cards, 0))


def observe(views: Sequence[Knowledge]) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Return the observations and masks of some turns or views, exactly as `VectorEnv` gives them."""
    rows = np.frombuffer(b"".join([view.ids() for view in views]), np.uint8).reshape(len(views), sum(ID_WIDTHS))
    # In those bytes each id is raised by one, and zero stands for nothing. Lowering them makes nothing -1.
    fields = np.split(rows.astype(np.intp) - 1, np.cumsum(ID_WIDTHS)[:-1], axis=1)
    scalars, bidders, tricks, calls, callers, hand, open_hand, legal, cards, players, thrown_in = fields
    seat, dealer, turned, contract, trump = scalars.T
    trump, each = np.where(trump < 0, NO_SUIT, trump), np.arange(len(views))

    bits, by_trick = CARD_BIT[cards], cards.reshape(-1, 13, 4)
    count = (cards >= 0).sum(axis=1)
    has_trick, latest = count % 4 > 0, np.minimum(count // 4, 12)
    trick = np.where(has_trick[:, None], by_trick[each, latest], -1)
    leader = np.where(has_trick, players[each, 4 * latest], NO_SEAT)
    led = np.where(has_trick, trick[:, 0] // 13, NO_SUIT)
    winner = (leader + strength(trick, led[:, None], trump[:, None]).argmax(axis=1)) % 4
    leads = np.repeat(by_trick[:, :, 0] // 13, 4, axis=1)
    shown_voids = np.where(cards // 13 != leads, _ONE_HOT[leads], 0)

    def by_seat(values: Numbers, seats: Numbers) -> Numbers:
        return np.column_stack([np.bitwise_or.reduce(values * (seats == one), axis=1) for one in range(4)])

    is_naming_trumps = (contract == int(Contract.ABUNDANCE)) & (trump == NO_SUIT)
    sights = Sights(
        seat=seat,
        phase=np.where(contract < 0, int(Phase.AUCTION), np.where(is_naming_trumps, 1, int(Phase.PLAY))),
        hand=card_sets(hand),
        legal=card_sets(legal),
        played=by_seat(bits, players),
        trick=card_sets(trick),
        trick_number=card_sets(by_trick) @ TRICK_NUMBER_BITS[:13],
        turned=turned,
        open_hand=card_sets(open_hand),
        thrown_in=card_sets(thrown_in.reshape(-1, MAX_GOULASHES, 13)),
        calls=by_seat(1 << np.maximum(calls, 0), callers),
        voids=by_seat(shown_voids, players),
        tricks=tricks + 1,
        dealer=dealer,
        bidders=_ONE_HOT[bidders].sum(axis=1),
        leader=leader,
        winner=np.where(has_trick, winner, NO_SEAT),
        contract=np.maximum(contract, 0),
        trump=trump,
        led=led,
    )
    return sights.observations(), sights.masks()
