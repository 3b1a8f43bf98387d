"""From fitted strengths to ratings.

A rating is an entry's strength, with its own lapses and its fines counted in full, measured from a typical entry's.
"""

import numpy as np

from arena.ratings.estimates import Ratings
from arena.ratings.intervals import covariance_of
from arena.ratings.matches import Floats, Integers, ratio, row_sums
from arena.ratings.strengths import Strengths

TYPICAL = 25
"""In chips per 100 deals under the standard rules. An entry this near the middle one is typical."""


def rate(strengths: Strengths) -> Ratings:
    """Rate each entry. One that has not played has no rating."""
    matches, own = strengths.matches, strengths.weights.own
    lapses = ratio(strengths.total_leads(own, strengths.residuals), matches.by_entry(row_sums(own)))
    reach = np.inf if strengths.method == 1 else TYPICAL * strengths.noise.scale
    zeros, zero_slopes = zeros_of(strengths.values + lapses, matches.groups, reach)
    values = np.where(matches.boards_of_each > 0, strengths.values + lapses - zeros - matches.fines_of_each, np.nan)
    return Ratings(values, matches.groups, *covariance_of(strengths, zero_slopes))


def zeros_of(strengths: Floats, groups: Integers, reach: float) -> tuple[Floats, Floats]:
    """The zero of each entry's group, and the matrix of how it moves with each strength.

    Zero is the mean strength of the entries within `reach` of the middle one, or of the better of two in the middle.
    An entry's share in it fades out by twice that distance, so that zero never jumps.
    """
    sizes = np.bincount(groups)
    middles = np.lexsort((strengths, groups))[sizes.cumsum() - sizes + sizes // 2]
    distances = strengths - strengths[middles][groups]
    shares = np.clip(2 - abs(distances) / reach, 0, 1)
    totals = np.bincount(groups, shares)[groups]
    zeros = np.bincount(groups, shares * strengths)[groups] / totals

    fading = np.where((shares > 0) & (shares < 1), -np.sign(distances) / reach * (strengths - zeros), 0)
    slopes = shares + fading
    slopes[middles] -= np.bincount(groups, fading)
    return zeros, (groups[:, None] == groups) * (slopes / totals)
