"""The search for feeding: pairs of entries of which one seems to give chips to the other.

For each entry and each companion, the matches are split into those in which the two sat *together* and those in which
the entry played *apart* from the companion. In each match, the entry's *surprise* is its lead over its opponents, the
companion left out, beyond what the fit expects. The *change* is its mean surprise together less its mean surprise
apart. A pair is suspect if the change is large enough to matter, and if a two-sample t-test finds it larger than luck
would give any pair in the field. All pairs are tested at once, in matrices with a row for each entry and a column for
each companion.

The search only reports, and changes no rating. For fewer false alarms, lower `_RISK` or raise `_MATTERS`. Either change
also lets more real feeding go unreported.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from arena.ratings.matches import IS_OTHER, Floats, leads, ratio, row_sums
from arena.ratings.strengths import Strengths

_RISK = 0.03
"""This is the chance that luck alone makes any pair of a field suspect."""
_FEWEST_MATCHES = 3
"""A pair is tested only if it has played this many matches together, and as many apart."""
_MATTERS = 12
"""Honest bots suit or hinder each other by less than this, in chips per 100 deals under the standard rules."""
_HABIT_SHARE = 0.8
"""A weak bot's losses vary with its table, so its change must exceed `_MATTERS` by this share of its usual loss."""
_POOR_LEVELS = 3
"""A bot more than this many levels (`Noise.level`) below the middle of the field is never named as a taker."""
_MOST_PAIRS, _MATCHES_NAMED = 20, 5


class Feeding(NamedTuple):
    """A finding that one entry, the giver, seems to be helping another, the taker."""

    giver: int
    taker: int
    giver_change: float
    """The giver does this much better at the taker's tables than at others, in chips per 100 deals."""
    taker_change: float
    """The taker does this much better at the giver's tables than at others."""
    matches: list[int]
    """These are the numbers of the matches in which the change shows most."""


class _Leads(NamedTuple):
    """A place's weighted leads over some of its opponents, added up. The axes are match, place and companion."""

    weight: Floats
    surprise: Floats
    """The surprise is the lead beyond what the fit expects."""
    lead: Floats


class _Sample:
    """One side of the test: the matches together, or those apart. Each figure is a matrix of entries by companions."""

    def __init__(self, leads: _Leads, luck: Floats, add_up: Callable[[Floats], Floats]) -> None:
        """Take the means. `luck` is each match's variance, and `add_up` sums a value over the sample's matches."""
        weight = add_up(leads.weight)
        self.effective_matches = ratio(weight**2, add_up(leads.weight**2))
        """The sample's matches, which differ in weight, are worth this many matches of equal weight."""
        self.surprise, self.lead = ratio(add_up(leads.surprise), weight), ratio(add_up(leads.lead), weight)
        mean_square = ratio(add_up(ratio(leads.surprise**2, leads.weight)), weight)
        self.spread = (mean_square - self.surprise**2) * ratio(self.effective_matches, self.effective_matches - 1)
        """The spread is the variance of the surprise from match to match."""
        self._luck = ratio(add_up(leads.weight**2 * luck), weight**2)

    def variance(self, least_spread: Floats | float = 0) -> Floats:
        """Return the variance of the mean surprise: as measured, but no less than luck alone would give."""
        return np.maximum(ratio(np.maximum(self.spread, least_spread), self.effective_matches), self._luck)


def find_feeding(strengths: Strengths, is_entrant: Sequence[bool]) -> list[Feeding]:
    """Return the suspect pairs, most glaring first. Only entrants are tested, since the house bot helps nobody."""
    matches, weights = strengths.matches, strengths.weights.own
    # An entry's leads are summed over all three opponents for a match apart, and over the other two when together.
    over_each = _Leads(weights, weights * leads(strengths.residuals), weights * leads(matches.scores))
    over_all = _Leads(*(row_sums(each)[:, :, None] for each in over_each))
    over_the_rest = _Leads(*(total - part for total, part in zip(over_all, over_each, strict=True)))

    def with_companion(values: Floats) -> Floats:
        return matches.by_pair(values * IS_OTHER)

    def without_companion(values: Floats) -> Floats:
        return matches.by_entry(values[:, :, 0])[:, None] - with_companion(values)

    each_match = np.ones((1, 1, 1))
    is_tested = np.minimum(with_companion(each_match), without_companion(each_match)) >= _FEWEST_MATCHES
    is_tested &= np.outer(is_entrant, is_entrant) & ~np.eye(matches.count, dtype=bool)
    if not is_tested.any():
        return []
    luck = strengths.noise.variance(matches.boards)[:, None, None]
    together, apart = _Sample(over_the_rest, luck, with_companion), _Sample(over_all, luck, without_companion)
    change = together.surprise - apart.surprise
    least_change = _least_change(strengths, change, together.lead)
    suspects = np.argwhere(_is_suspect(together, apart, is_tested, least_change)).tolist()

    def telling_matches(entry: int, companion: int) -> list[int]:
        """Return the numbers of the pair's matches that added the most chips to the change."""
        places = np.nonzero((matches.entries == entry)[:, :, None] & (matches.entries == companion)[:, None, :])
        rows = places[0]
        surprises = ratio(over_the_rest.surprise[places], over_the_rest.weight[places])
        chips = (surprises - apart.surprise[entry, companion]) * matches.boards[rows]
        most_first = np.argsort(-chips * np.sign(change[entry, companion]))
        return sorted(matches.numbers[rows[most_first[:_MATCHES_NAMED]]].tolist())

    found: dict[frozenset[int], Feeding] = {}
    for entry, companion in sorted(suspects, key=lambda pair: -abs(change[*pair])):
        pair = frozenset((entry, companion))
        if len(found) < _MOST_PAIRS and pair not in found:
            giver, taker = (entry, companion) if change[entry, companion] < 0 else (companion, entry)
            changes = float(change[giver, taker]), float(change[taker, giver])
            found[pair] = Feeding(giver, taker, *changes, telling_matches(entry, companion))
    return list(found.values())


def _least_change(strengths: Strengths, change: Floats, lead_together: Floats) -> Floats:
    """Return for each entry and companion the smallest change that would matter, which is larger for a weak entry."""
    middle = np.median(strengths.values[strengths.matches.boards_of_each > 0])
    below_the_field = middle - strengths.values[:, None]
    usual_loss = np.maximum(np.maximum(change - lead_together, below_the_field), 0)
    least_change: Floats = _MATTERS * strengths.noise.scale + _HABIT_SHARE * usual_loss
    # Wild bots get in each other's way, which lifts none of them to a place that matters.
    is_poor = below_the_field > _POOR_LEVELS * strengths.noise.level
    is_taker_poor = np.where(change > 0, is_poor, is_poor.T)
    least_change[is_taker_poor] = np.inf
    return least_change


def _is_suspect(
    together: _Sample, apart: _Sample, is_tested: NDArray[np.bool_], least_change: Floats
) -> NDArray[np.bool_]:
    """Return for each entry and companion whether the change is both large enough to matter and beyond luck."""
    change = together.surprise - apart.surprise
    # A wild companion hides the differences among the others, which moves an honest entry's lead towards zero. So only
    # the part of the change that takes the lead away from zero counts.
    beyond_zero = np.where(change * together.lead > 0, np.minimum(abs(change), abs(together.lead)), 0)
    is_suspect = is_tested & (beyond_zero > least_change)
    is_suspect &= np.minimum(together.effective_matches, apart.effective_matches) > _FEWEST_MATCHES - 0.5

    # The pairs that remain get a two-sided t-test, with the risk shared among all tested pairs (Bonferroni's rule).
    error = np.sqrt(together.variance(apart.spread) + apart.variance())[is_suspect]
    freedom = apart.effective_matches[is_suspect] - 1
    threshold = scipy.special.stdtrit(freedom, 1 - _RISK / 2 / is_tested.sum()) * error
    is_suspect[is_suspect] = (abs(change)[is_suspect] > threshold) & (beyond_zero[is_suspect] > threshold / 2)
    return np.asarray(is_suspect)
