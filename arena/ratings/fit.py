"""From fitted strengths to ratings.

A rating is an entry's strength, less the cost of its lapses and its fines, measured from a typical entry's.

A *lapse* is a match in which an entry did far worse than it usually does. The strengths are fitted with the `shared`
weights, which discount such a match, so that the entry's opponents gain little by it. That would also excuse the entry
itself. So the entry's mean lead beyond what the fit expects is measured again by its `own` weights, which count its
lapses in full (see `weights.py`). Lapses make that lead negative, so adding the lead to the strength charges for them.
"""

import numpy as np

from arena.ratings.estimates import Ratings
from arena.ratings.intervals import covariance_of
from arena.ratings.matches import Floats, Integers, ratio, row_sums
from arena.ratings.strengths import Strengths

TYPICAL = 25
"""An entry is typical if it is this near the middle entry, in chips per 100 deals under the standard rules."""


def rate(strengths: Strengths) -> Ratings:
    """Return every entry's rating, with its errors. An entry that has not played has no rating."""
    matches, own = strengths.matches, strengths.weights.own
    lapses = ratio(strengths.total_leads(own, strengths.residuals), matches.by_entry(row_sums(own)))
    with_lapses = strengths.values + lapses
    reach = np.inf if strengths.method == 1 else TYPICAL * strengths.noise.scale
    zeros, zero_slopes = zeros_of(with_lapses, matches.groups, reach)
    values = np.where(matches.boards_of_each > 0, with_lapses - zeros - matches.fines_of_each, np.nan)
    return Ratings(values, matches.groups, *covariance_of(strengths, zero_slopes))


def zeros_of(strengths: Floats, groups: Integers, reach: float) -> tuple[Floats, Floats]:
    """Return the zero of each entry's group, and the matrix of how each zero moves with each strength.

    Zero is the mean strength of the entries within `reach` of the middle entry, or of the better of two in the middle.
    An entry's share in that mean fades out by twice that distance, so that zero never jumps.
    """
    sizes = np.bincount(groups)
    by_group_and_strength = np.lexsort((strengths, groups))
    middles = by_group_and_strength[sizes.cumsum() - sizes + sizes // 2]
    distances = strengths - strengths[middles][groups]
    shares = np.clip(2 - abs(distances) / reach, 0, 1)
    totals = np.bincount(groups, shares)[groups]
    zeros = np.bincount(groups, shares * strengths)[groups] / totals

    # A strength moves its zero directly, and also by changing a fading share. Moving the middle entry changes every
    # fading share the other way.
    fading = np.where((shares > 0) & (shares < 1), -np.sign(distances) / reach * (strengths - zeros), 0)
    slopes = shares + fading
    slopes[middles] -= np.bincount(groups, fading)
    return zeros, (groups[:, None] == groups) * (slopes / totals)
