"""Made-up matches between bots of known strengths, which need no deals."""

import numpy as np

from arena.results.standings import Competitor, Fit, Tallies
from arena.rules import STANDARD
from benchmarks.real_fields import row_of

THROWN = np.array([-72, 24, 24, 24])
"""A board on which the first bot lost an abundance declared in each rotation."""


def fair_boards(strengths, boards, rng):
    """Each place's chips on each board. `strengths` are in chips per 100 deals, and the luck is that of real bots."""
    luck = rng.choice([-1, 0, 1], (boards, 4), p=[0.18, 0.64, 0.18])
    won = luck + (rng.random((boards, 4)) < np.abs(strengths) / 75) * np.sign(strengths).astype(int)
    return 4 * won - won.sum(axis=1, keepdims=True)


def thrown(chips, place, share, rng):
    """The same boards, of which that share are thrown to the whole table."""
    return np.where(rng.random((len(chips), 1)) < share, np.roll(THROWN, place), chips)


def given(chips, giver, taker, per_deal, rng):
    gifts, chips = 2 * rng.binomial(4, per_deal / 2, len(chips)), chips.copy()
    chips[:, giver] -= gifts
    chips[:, taker] += gifts
    return chips


def fit_of(count, matches, rules=STANDARD, **options):
    """Each match is a table and its boards' chips."""
    rows = [row_of(table, chips) for table, chips in matches]
    return Fit([Competitor(str(entry)) for entry in range(count)], Tallies.from_rows(rows), rules, **options)
