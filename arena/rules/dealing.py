"""Dealing a pack into four hands, and gathering thrown-in hands into the pack for a goulash."""

from collections.abc import Iterable, Sequence

from arena.rules.cards import Card, Seat
from arena.rules.errors import BadDeal

PACKETS = (3, 3, 3, 3, 1)
GOULASH_PACKETS = (5, 3, 5)
GOULASH_CUTS = range(1, 52)
MAX_GOULASHES = 3


def deal_out(pack: Sequence[Card], dealer: Seat, packets: Iterable[int] = PACKETS) -> list[list[Card]]:
    """Return the hands of N, E, S and W, dealt from the top of `pack`, whose last card goes to the dealer."""
    hands: list[list[Card]] = [[], [], [], []]
    order = dealer.left.clockwise()
    dealt = 0
    for packet in packets:
        for seat in order:
            hands[seat] += pack[dealt : dealt + packet]
            dealt += packet
    return hands


def goulash_pack(hands: Sequence[Iterable[Card]], dealer: Seat, cut: int) -> list[Card]:
    """Return the pack, top card first, that is gathered from the hands that `dealer` dealt and cut at depth `cut`."""
    if cut not in GOULASH_CUTS:
        raise BadDeal(f"a goulash is cut at a depth of 1 to 51, not {cut}")
    pack = [
        card for seat in dealer.left.clockwise() for card in sorted(hands[seat], key=lambda card: (card.suit, -card))
    ]
    return pack[cut:] + pack[:cut]
