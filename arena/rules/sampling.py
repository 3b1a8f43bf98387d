"""Sharing out hidden cards at random, without favouring any layout and without trial and error.

The cards are grouped by which seats may hold them. A *plan* says how many cards of each group go to each seat, and
there are few enough plans to list. To draw a layout, a plan is chosen in proportion to the layouts that it has, and
each group is then shuffled and dealt by that plan.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, product
from math import factorial, prod
from random import Random

from arena.rules.cards import SEATS, Card, Suit
from arena.rules.errors import BadDeal

Split = tuple[int, ...]
"""A split says how many cards go to N, E, S and W."""


def share_out(
    hidden: Sequence[Card], room: Sequence[int], voids: Sequence[Collection[Suit]], rng: Random
) -> Iterator[list[list[Card]]]:
    """Yield ways to give each seat `room[seat]` of the cards, and none in a suit of `voids[seat]`."""
    by_takers: dict[tuple[bool, ...], list[Card]] = {}
    takers_of = {suit: tuple(room[seat] > 0 and suit not in voids[seat] for seat in SEATS) for suit in Suit}
    for card in hidden:
        by_takers.setdefault(takers_of[card.suit], []).append(card)
    # The freest cards come last, where they have one split: whatever room is left.
    groups = sorted(by_takers.items(), key=lambda group: sum(group[0]))

    plans = list(_plans([(takers, len(cards)) for takers, cards in groups], tuple(room)))
    if not plans:
        raise BadDeal("no layout of the hidden cards agrees with this view")
    # The number of layouts that a plan has is inversely proportional to the product of its counts' factorials.
    weights = list(accumulate(1 / prod(factorial(count) for split in plan for count in split) for plan in plans))

    while True:
        shares: list[list[Card]] = [[], [], [], []]
        for (_, cards), split in zip(groups, rng.choices(plans, cum_weights=weights)[0], strict=True):
            rng.shuffle(cards)
            for share, count, end in zip(shares, split, accumulate(split), strict=True):
                share += cards[end - count : end]
        yield shares


def _plans(groups: Sequence[tuple[tuple[bool, ...], int]], room: Split) -> Iterator[tuple[Split, ...]]:
    """Yield every way to split each group among its takers that fills the room exactly."""
    if not groups:
        if not any(room):
            yield ()
        return
    (takers, size), rest = groups[0], groups[1:]
    most = tuple(min(size, space) if takes else 0 for takes, space in zip(takers, room, strict=True))
    for split in product(*(range(count + 1) for count in most)) if rest else [most]:
        if sum(split) == size:
            left = tuple(space - count for space, count in zip(room, split, strict=True))
            for plan in _plans(rest, left):
                yield (split, *plan)
