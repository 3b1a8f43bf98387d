"""Finding the pairs of entries whose results together differ from their results apart.

For each entry and each companion, the entry's lead over the rest of the table, beyond what the fit expects, is averaged
over the matches with that companion and over those without. A pair is suspect if one of them loses or gains by the
other's presence, both by enough to matter and by more than luck could give any pair in the field.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from arena.ratings.matches import IS_OTHER, Floats, leads, ratio, row_sums
from arena.ratings.strengths import Strengths

_RISK = 0.03
"""The chance that luck alone makes any pair of a field suspect."""
_FEWEST_MATCHES = 3
"""Together, and also apart."""
_MATTERS = 12
"""In chips per 100 deals under the standard rules. Honest bots suit or hinder each other by less than this."""
_HABIT_SHARE = 0.8
"""A bot that always loses heavily does so by more at some tables than at others: by up to this share of its loss."""
_POOR_LEVELS = 3
"""A bot this many levels below the middle of the field is not taken to be anyone's favourite."""
_MOST_PAIRS, _MATCHES_NAMED = 20, 5


class Feeding(NamedTuple):
    """Two entries, of which the first seems to be helping the second."""

    giver: int
    taker: int
    giver_change: float
    """How much better the giver does at the taker's tables than at others, in chips per 100 deals."""
    taker_change: float
    matches: list[int]
    """The numbers of the matches in which that shows most."""


class _Leads(NamedTuple):
    """For each place of each match and each companion there, weighted sums over some of that place's opponents."""

    weight: Floats
    surprise: Floats
    """The lead beyond what the fit expects."""
    lead: Floats


class _Sample:
    """What some matches say of each entry, for each companion. Every figure is a matrix of entries."""

    def __init__(self, leads: _Leads, luck: Floats, add_up: Callable[[Floats], Floats]) -> None:
        """`luck` is the variance of each match, and `add_up` sums a value over the matches in the sample."""
        weight = add_up(leads.weight)
        self.matches = ratio(weight**2, add_up(leads.weight**2))
        """The number of equal matches that they are worth."""
        self.surprise, self.lead = ratio(add_up(leads.surprise), weight), ratio(add_up(leads.lead), weight)
        squares = ratio(add_up(ratio(leads.surprise**2, leads.weight)), weight)
        self.spread = (squares - self.surprise**2) * ratio(self.matches, self.matches - 1)
        """The variance of the surprise from match to match."""
        self._luck = ratio(add_up(leads.weight**2 * luck), weight**2)

    def variance(self, least_spread: Floats | float = 0) -> Floats:
        """The variance of the mean surprise: as measured, but no less than the luck of the cards gives."""
        return np.maximum(ratio(np.maximum(self.spread, least_spread), self.matches), self._luck)


def find_feeding(strengths: Strengths, is_entrant: Sequence[bool]) -> list[Feeding]:
    """The suspect pairs, most glaring first. The house bot is nobody's accomplice, so only entrants are looked at."""
    matches, weights = strengths.matches, strengths.weights.own
    over_each = _Leads(weights, weights * leads(strengths.residuals), weights * leads(matches.scores))
    over_all = _Leads(*(row_sums(each)[:, :, None] for each in over_each))
    over_the_rest = _Leads(*(total - part for total, part in zip(over_all, over_each, strict=True)))

    def with_companion(values: Floats) -> Floats:
        return matches.by_pair(values * IS_OTHER)

    def without_companion(values: Floats) -> Floats:
        return matches.by_entry(values[:, :, 0])[:, None] - with_companion(values)

    one = np.ones((1, 1, 1))
    is_tested = np.minimum(with_companion(one), without_companion(one)) >= _FEWEST_MATCHES
    is_tested &= np.outer(is_entrant, is_entrant) & ~np.eye(matches.count, dtype=bool)
    if not is_tested.any():
        return []
    luck = strengths.noise.variance(matches.boards)[:, None, None]
    together, apart = _Sample(over_the_rest, luck, with_companion), _Sample(over_all, luck, without_companion)
    change = together.surprise - apart.surprise
    below_the_field = np.median(strengths.values[matches.boards_of_each > 0]) - strengths.values[:, None]
    usual_loss = np.maximum(np.maximum(change - together.lead, below_the_field), 0)
    least_change = _MATTERS * strengths.noise.scale + _HABIT_SHARE * usual_loss
    # Wild bots get in each other's way, which lifts none of them to a place that matters.
    is_poor = below_the_field > _POOR_LEVELS * strengths.noise.level
    least_change[np.where(change > 0, is_poor, is_poor.T)] = np.inf
    suspects = np.argwhere(_is_suspect(together, apart, is_tested, least_change)).tolist()

    found: dict[frozenset[int], Feeding] = {}
    for entry, companion in sorted(suspects, key=lambda pair: -abs(change[*pair])):
        if len(found) < _MOST_PAIRS and (pair := frozenset((entry, companion))) not in found:
            theirs = np.nonzero((matches.entries == entry)[:, :, None] & (matches.entries == companion)[:, None, :])
            surprises = ratio(over_the_rest.surprise[theirs], over_the_rest.weight[theirs])
            chips = (surprises - apart.surprise[entry, companion]) * matches.boards[theirs[0]]
            telling = theirs[0][np.argsort(-chips * np.sign(change[entry, companion]))[:_MATCHES_NAMED]]
            giver, taker = (entry, companion) if change[entry, companion] < 0 else (companion, entry)
            changes = float(change[giver, taker]), float(change[taker, giver])
            found[pair] = Feeding(giver, taker, *changes, sorted(matches.numbers[telling].tolist()))
    return list(found.values())


def _is_suspect(
    together: _Sample, apart: _Sample, is_tested: NDArray[np.bool_], least_change: Floats
) -> NDArray[np.bool_]:
    change = together.surprise - apart.surprise
    # A wild companion hides the differences among the others, so a lead that only moves towards zero is no sign.
    beyond_zero = np.where(change * together.lead > 0, np.minimum(abs(change), abs(together.lead)), 0)
    is_suspect = is_tested & (beyond_zero > least_change)
    is_suspect &= np.minimum(together.matches, apart.matches) > _FEWEST_MATCHES - 0.5

    error = np.sqrt(together.variance(apart.spread) + apart.variance())[is_suspect]
    freedom = apart.matches[is_suspect] - 1
    bar = scipy.special.stdtrit(freedom, 1 - _RISK / 2 / is_tested.sum()) * error
    is_suspect[is_suspect] = (abs(change)[is_suspect] > bar) & (beyond_zero[is_suspect] > bar / 2)
    return np.asarray(is_suspect)
