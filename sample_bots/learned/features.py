"""Observations, rearranged so that positions which play alike look alike. That makes them many times quicker to learn.

Suits are put in order: trumps, the suit that was led, and then by length. Within a suit, only the cards that are still
in play are counted, from the highest down, or at misère from the lowest up. A card's place in that order is its slot.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rules import PACK, SUITS, Contract, Rules, Variant
from arena.sdk.arrays import FIRST_CALL, FIRST_SUIT, Parts, parts_of

Array = NDArray[Any]

AUCTION, TRICKS, MISERE = KINDS = range(3)
"""Each kind of decision has a network of its own."""
INPUTS, HIDDEN_INPUTS = 350, 156

_RANK_BITS = (1 << np.arange(13)).astype(np.float32)
_RANKS_IN = np.arange(1 << 13)[:, None] >> np.arange(13) & 1
_LENGTH = _RANKS_IN.sum(axis=1)
_LOWEST_FIRST = np.argsort(1 - _RANKS_IN, axis=1, kind="stable")
_HIGHEST_FIRST = 12 - np.argsort(1 - _RANKS_IN[:, ::-1], axis=1, kind="stable")
_RANK_ORDER = np.stack([_HIGHEST_FIRST, _LOWEST_FIRST]).astype(np.int8)
_BEATS = np.array([[[card.beats(best, trump) for card in PACK] for best in PACK] for trump in (*SUITS, None)], np.uint8)
_TARGETS = np.array([contract.target for contract in Contract])
_IS_SAME_SUIT = np.arange(51) % 13 < 12


class Features(NamedTuple):
    """A row for each decision."""

    inputs: Array
    legal: Array
    """By slot. Of cards that are as good as each other, only one is offered."""
    slots: Array
    """The action in each slot."""
    kinds: Array

    def actions(self, slots: Array) -> Array:
        return np.asarray(self.slots[np.arange(len(slots)), slots])

    def slots_of(self, actions: Array) -> Array:
        """The slot that is offered for each."""
        is_from_there = (self.slots == actions[:, None]).cumsum(axis=1) > 0
        return np.asarray((is_from_there & self.legal).argmax(axis=1))

    def where(self, rows: Array) -> "Features":
        return Features(*(each[rows] for each in self))


def features_of(observations: Array, masks: Array, rules: Rules, hands: Array | None = None) -> Features:
    """`hands` has the other three seats' cards, for a critic. They add `HIDDEN_INPUTS` more inputs."""
    seen, count = parts_of(observations), len(observations)
    row = np.arange(count)[:, None]
    is_playing, target = seen.phase[:, 2] > 0, _TARGETS[seen.contract.argmax(axis=1)]
    kinds = np.where(is_playing, np.where(target == 0, MISERE, TRICKS), AUCTION)
    played = seen.played[:, 0] | seen.played[:, 1] | seen.played[:, 2] | seen.played[:, 3]
    unseen = 1 ^ (played | seen.hand)

    held = _suit_bits(seen.hand)
    trump = np.where(is_playing[:, None], seen.trump, _suit_bits(seen.turned) > 0)
    suits = np.argsort(-((trump * 32 + seen.led * 16 + _LENGTH[held] << 13) + held), axis=1, kind="stable")
    in_play = _suit_bits(1 ^ played | seen.trick)[row, suits]
    cards = (13 * suits[:, :, None] + _RANK_ORDER[(kinds == MISERE)[:, None] * 1, in_play]).reshape(count, 52)

    best = (seen.played[row[:, 0], seen.winner.argmax(axis=1)] & seen.trick).argmax(axis=1)
    beats = _BEATS[np.where(trump.any(axis=1), trump.argmax(axis=1), 4), best] * seen.led.max(axis=1, keepdims=True)
    planes = [masks[:, :FIRST_CALL].view(np.uint8), seen.hand, unseen, beats & (1 ^ played)]
    planes += [(seen.open_hand | seen.turned) & unseen, *([] if hands is None else hands.swapaxes(0, 1))]
    # As the bits of one byte, all the planes are put in order at once.
    packed = np.asarray(sum(plane * np.uint8(1 << bit) for bit, plane in enumerate(planes))).take(cards + 52 * row)
    is_legal, *ordered = (packed >> np.uint8(bit) & np.uint8(1) for bit in range(len(planes)))
    is_legal[:, :-1] &= 1 ^ (is_legal[:, 1:] & _IS_SAME_SUIT)

    by_suit = [seen.led[row, suits], *(seen.voids[:, seat][row, suits] for seat in (1, 2, 3))]
    lengths = (_LENGTH[held[row, suits]][:, :, None] > np.arange(7)).reshape(count, -1)
    inputs = [*ordered[:4], *by_suit, lengths, *_situation(seen, target, rules), *ordered[4:]]
    return Features(
        np.concatenate(inputs, axis=1, dtype=np.uint8, casting="unsafe"),
        np.hstack([is_legal > 0, masks[:, FIRST_CALL:FIRST_SUIT], masks[:, FIRST_SUIT:]]),
        np.hstack([cards, np.broadcast_to(np.arange(FIRST_CALL, FIRST_SUIT), (count, 9)), FIRST_SUIT + suits]),
        kinds,
    )


def _suit_bits(cards: Array) -> Array:
    """For each suit, a number with a bit for each rank."""
    return np.asarray((cards.reshape(-1, 13) @ _RANK_BITS).astype(int).reshape(-1, 4))


def _situation(seen: Parts, target: Array, rules: Rules) -> list[Array]:
    count = len(target)
    tricks = _suit_bits(seen.tricks)
    taken, finished = (_LENGTH[tricks] * seen.bidders).sum(axis=1), _LENGTH[tricks].sum(axis=1)
    needed, to_spare = target - taken, 13 - target - (finished - taken)
    is_bidding_side = seen.bidders[:, :1] > 0
    variants = np.broadcast_to([variant in rules.variants for variant in Variant], (count, len(Variant)))
    return [
        *(seen.calls.reshape(count, -1), seen.dealer, seen.bidders, seen.leader, seen.winner, seen.contract),
        (seen.winner & (seen.bidders == is_bidding_side)).max(axis=1, keepdims=True),
        seen.bidders == is_bidding_side,
        needed[:, None] > np.arange(9),
        to_spare[:, None] >= np.arange(9),
        finished[:, None] >= np.arange(1, 13, 2),
        seen.phase[:, 1:2],
        seen.thrown_in.max(axis=2),
        variants,
        np.ones((count, 1)),
    ]
