"""What a fit supports: ratings, their differences and the ranks that each entry may hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy

from arena.ratings.matches import Floats, Integers

_SOME_FREEDOM = 0.999


class Estimate(NamedTuple):
    """In chips per 100 deals, with a 95% interval. There is no value without deals, and no interval with too few."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Ratings:
    """The ratings of some entries, and their errors. Inside, what is not known is `nan`."""

    values: Floats
    groups: Integers
    """Entries can be compared only if they have the same number here."""
    covariance: Floats
    freedom: Floats
    """The degrees of freedom behind each entry's variance. An entry with none has no interval."""

    def among(self, entries: Sequence[int]) -> "Ratings":
        """The ratings of those entries alone, numbered afresh."""
        chosen, pairs = list(entries), np.ix_(entries, entries)
        return Ratings(self.values[chosen], self.groups[chosen], self.covariance[pairs], self.freedom[chosen])

    def with_mean_of(self, entries: Sequence[int]) -> "Ratings":
        """The same ratings with one more at the end, which is the mean of those of `entries` that have played."""
        played = [entry for entry in entries if not np.isnan(self.values[entry])] or list(entries)
        shared = self.covariance[played].mean(axis=0)
        return Ratings(
            np.append(self.values, self.values[played].mean()),
            np.append(self.groups, self.groups[played[0]]),
            np.block([[self.covariance, shared[:, None]], [shared, shared[played].mean()]]),
            np.append(self.freedom, self.freedom[played].min()),
        )

    def rating(self, entry: int) -> Estimate:
        """One entry's rating, measured from the zero of its group."""
        error = np.sqrt(max(self.covariance[entry, entry], 0))
        return _estimate(self.values[entry], _quantile(self.freedom[entry], 0.05) * error)

    def difference(self, first: int, second: int) -> Estimate:
        if self.groups[first] != self.groups[second]:
            return Estimate(None, None, None)
        width = _quantile(self._shared_freedom(first, second), 0.05) * self._error(first, second)
        return _estimate(self.values[first] - self.values[second], width)

    def chance(self, first: int, second: int) -> float | None:
        """The chance that `first` is truly the stronger, to someone who knows only these results."""
        gap, low, _ = self.difference(first, second)
        if gap is None or low is None:
            return None
        return round(
            float(scipy.special.stdtr(self._shared_freedom(first, second), gap / self._error(first, second))), 6
        )

    def rank_ranges(self) -> list[tuple[int, int]]:
        """Each entry's best and worst rank. There is a 95% chance or more that all the ranges hold at once."""
        count = len(self.values)
        quantiles = _quantile(self.freedom, 0.05 / max(1, count * (count - 1) / 2))
        first, second = np.arange(count)[:, None], np.arange(count)[None, :]
        clear_gaps = np.maximum(quantiles[first], quantiles[second]) * self._error(first, second)
        beats = (self.groups[first] == self.groups[second]) & (self.values[first] - self.values[second] > clear_gaps)
        return list(zip((1 + beats.sum(axis=0)).tolist(), (count - beats.sum(axis=1)).tolist(), strict=True))

    def _error(self, first: Any, second: Any) -> Any:
        """The standard error of the difference between two entries, or between those of two arrays."""
        covariance = self.covariance
        return np.sqrt(
            np.maximum(covariance[first, first] + covariance[second, second] - 2 * covariance[first, second], 0)
        )

    def _shared_freedom(self, first: int, second: int) -> float:
        """Welch and Satterthwaite's degrees of freedom for a difference, provided that both entries have some."""
        if min(self.freedom[first], self.freedom[second]) < _SOME_FREEDOM:
            return 0
        one, other = (abs(self.covariance[each, each]) + 1e-9 for each in (first, second))
        return float((one + other) ** 2 / (one**2 / self.freedom[first] + other**2 / self.freedom[second]))


def _quantile(freedom: Any, risk: float) -> Any:
    return np.where(freedom > _SOME_FREEDOM, scipy.special.stdtrit(np.maximum(freedom, 1), 1 - risk / 2), np.nan)


def _estimate(value: float, width: float) -> Estimate:
    # Without the noise of floating point, equal scores give equal ratings, and zero has no sign.
    ends = (value, value - width, value + width)
    return Estimate(*(None if np.isnan(end) else round(float(end), 6) + 0.0 for end in ends))
