"""Layouts of the hidden hands, each drawn about as often as the clues make it likely.

`view.samples` ignores the calls, and hardly one sample in a hundred gives a misère bidder a misère hand. So instead of
weighting samples, we start from one and keep swapping cards, favouring swaps that fit: the Metropolis algorithm.
"""

from collections.abc import Iterator
from math import exp
from random import Random

from clues import Clues
from masks import SUIT_MASKS, Layout, each, mask_of

from arena.rules import SEATS, View

LAYOUTS_PER_WALK = 16
"""Voids can leave layouts that no swaps lead to, so a walk is soon replaced by one from a new sample."""
SETTLING_ROUNDS = 5
"""A round tries one swap for each hidden card. One round separates a layout from the next."""


def likely_layouts(view: View, rng: Random) -> Iterator[Layout]:
    """Without end."""
    misfit = [Clues(view, seat).misfit for seat in SEATS]
    barred = [sum([SUIT_MASKS[suit] for suit in voids]) for voids in view.voids]
    hidden = each(mask_of(view.unseen) & ~mask_of([view.turned, *view.open_hand]))
    count, random = len(hidden), rng.random

    for sample in view.samples(rng):
        hands = [mask_of(hand) for hand in sample.hand_ids]
        holder = {card: seat for seat, hand in enumerate(hands) for card in each(hand)}
        misfits = [misfit[seat](hand) for seat, hand in enumerate(hands)]
        for rounds in range(SETTLING_ROUNDS + LAYOUTS_PER_WALK):
            for card in hidden:
                other = hidden[int(random() * count)]
                giver, taker = holder[card], holder[other]
                if giver == taker or card & barred[taker] or other & barred[giver]:
                    continue
                gives, takes = hands[giver] ^ card ^ other, hands[taker] ^ card ^ other
                giver_misfit, taker_misfit = misfit[giver](gives), misfit[taker](takes)
                worse_by = giver_misfit + taker_misfit - misfits[giver] - misfits[taker]
                if worse_by <= 0 or random() < exp(-worse_by):
                    hands[giver], misfits[giver], holder[other] = gives, giver_misfit, giver
                    hands[taker], misfits[taker], holder[card] = takes, taker_misfit, taker
            if rounds >= SETTLING_ROUNDS:
                yield tuple(hands)
