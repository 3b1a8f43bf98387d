"""The answers that a fit supports: ratings, their differences, and the ranks that each entry may hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from arena.ratings.matches import Floats, Integers

_SOME_FREEDOM = 0.999


class Estimate(NamedTuple):
    """An estimate is a figure in chips per 100 deals, with its 95% interval.

    There is no value without deals, and no interval with too few.
    """

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Ratings:
    """The ratings of some entries, and their errors. In the arrays, what is not known is `nan`."""

    values: Floats
    groups: Integers
    """Entries can be compared only if they have the same number here."""
    covariance: Floats
    freedom: Floats
    """These are the degrees of freedom behind each entry's variance. An entry with none has no interval."""

    def among(self, entries: Sequence[int]) -> "Ratings":
        """Return the ratings of the given entries alone, numbered afresh in that order."""
        chosen, pairs = list(entries), np.ix_(entries, entries)
        return Ratings(self.values[chosen], self.groups[chosen], self.covariance[pairs], self.freedom[chosen])

    def with_mean_of(self, entries: Sequence[int]) -> "Ratings":
        """Return the same ratings with one more at the end: the mean of those of `entries` that have played."""
        played = [entry for entry in entries if not np.isnan(self.values[entry])] or list(entries)
        shared = self.covariance[played].mean(axis=0)
        return Ratings(
            np.append(self.values, self.values[played].mean()),
            np.append(self.groups, self.groups[played[0]]),
            np.block([[self.covariance, shared[:, None]], [shared, shared[played].mean()]]),
            np.append(self.freedom, self.freedom[played].min()),
        )

    def rating(self, entry: int) -> Estimate:
        """Return one entry's rating, measured from the zero of its group."""
        error = np.sqrt(max(self.covariance[entry, entry], 0))
        return _estimate(self.values[entry], _quantile(self.freedom[entry], 0.05) * error)

    def difference(self, first: int, second: int) -> Estimate:
        """Return the first entry's rating less the second's. Entries of different groups have no difference."""
        if self.groups[first] != self.groups[second]:
            return Estimate(None, None, None)
        width = _quantile(self._shared_freedom(first, second), 0.05) * self._error(first, second)
        return _estimate(self.values[first] - self.values[second], width)

    def chance(self, first: int, second: int) -> float | None:
        """Return the chance that `first` is truly the stronger, to someone who knows only these results."""
        gap, low, _ = self.difference(first, second)
        if gap is None or low is None:
            return None
        standard_gap = gap / self._error(first, second)
        return round(float(scipy.special.stdtr(self._shared_freedom(first, second), standard_gap)), 6)

    def rank_ranges(self) -> list[tuple[int, int]]:
        """Return each entry's best and worst rank. There is a 95% chance or more that all the ranges hold at once."""
        count = len(self.values)
        # The risk is shared among all pairs. An entry's rank is then bounded by the entries clearly above and below it.
        quantiles = _quantile(self.freedom, 0.05 / max(1, count * (count - 1) / 2))
        first, second = np.arange(count)[:, None], np.arange(count)[None, :]
        clear_gaps = np.maximum(quantiles[first], quantiles[second]) * self._error(first, second)
        beats = (self.groups[first] == self.groups[second]) & (self.values[first] - self.values[second] > clear_gaps)
        return list(zip((1 + beats.sum(axis=0)).tolist(), (count - beats.sum(axis=1)).tolist(), strict=True))

    def _error(self, first: Any, second: Any) -> Any:
        """Return the standard error of the difference between two entries, or between those of two arrays."""
        covariance = self.covariance
        variance = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
        return np.sqrt(np.maximum(variance, 0))

    def _shared_freedom(self, first: int, second: int) -> float:
        """Return Welch and Satterthwaite's degrees of freedom for a difference, or 0 if either entry has none."""
        if min(self.freedom[first], self.freedom[second]) < _SOME_FREEDOM:
            return 0
        one, other = (abs(self.covariance[each, each]) + 1e-9 for each in (first, second))
        return float((one + other) ** 2 / (one**2 / self.freedom[first] + other**2 / self.freedom[second]))


def _quantile(freedom: Any, risk: float) -> Any:
    """Return how many standard errors a two-sided interval reaches, by Student's t, or `nan` with no freedom."""
    return np.where(freedom > _SOME_FREEDOM, scipy.special.stdtrit(np.maximum(freedom, 1), 1 - risk / 2), np.nan)


def _estimate(value: float, width: float) -> Estimate:
    # Rounding makes equal scores give equal ratings, and adding 0.0 takes the sign from a negative zero.
    ends = (value, value - width, value + width)
    return Estimate(*(None if np.isnan(end) else round(float(end), 6) + 0.0 for end in ends))
