"""Cards as bits of an integer: a card is `1 << id`, and a set of cards is their sum.

Within a suit a higher card is a larger number, so `cards & -card` are those above `card` and `cards & (card - 1)` those
below. Of two holdings in one suit, the larger number has the top card.
"""

from collections.abc import Iterable, Sequence

Layout = Sequence[int]
"""The cards that N, E, S and W hold."""

SPADES = (1 << 13) - 1
SUIT_MASKS = tuple(SPADES << 13 * suit for suit in range(4))
SUIT_OF = (0, *(suit for suit in SUIT_MASKS for _ in range(13)))
"""Indexed by `card.bit_length()`."""


def mask_of(ids: Iterable[int]) -> int:
    return sum([1 << number for number in ids])


def lowest(cards: int) -> int:
    return cards & -cards


def highest(cards: int) -> int:
    """Or 0, as with `lowest`, if there are none."""
    return 1 << cards.bit_length() >> 1


def each(cards: int) -> list[int]:
    """Lowest first."""
    singles = []
    while cards:
        singles.append(card := cards & -cards)
        cards ^= card
    return singles


def runs(cards: int, rivals: int) -> list[int]:
    """`cards` in groups that none of `rivals` splits, lowest first. A group's cards win and lose the same tricks."""
    groups: list[int] = []
    previous = 0
    for card in each(cards):
        if previous & SUIT_OF[card.bit_length()] and not rivals & (card - previous):
            groups[-1] |= card
        else:
            groups.append(card)
        previous = card
    return groups
