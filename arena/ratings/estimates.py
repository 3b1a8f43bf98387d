"""What a fit supports: ratings, their differences and the ranks that each entry may hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """In chips per 100 deals, with a 95% interval. There is no value without deals, and no interval with too few."""

    value: float | None
    low: float | None
    high: float | None


class Spread(NamedTuple):
    """One way of estimating the ratings' errors."""

    covariance: Floats
    freedom: Floats
    """The degrees of freedom behind each entry's."""


@dataclass(frozen=True)
class Ratings:
    """Every statement takes the most cautious of the spreads. Inside, what is not known is `nan`."""

    values: Floats
    groups: NDArray[np.int64]
    """Entries can be compared only if they have the same number here."""
    spreads: Sequence[Spread]
    unseen: Floats
    """How far one more board, with an ordinary contract turning on it, would move each rating."""

    def among(self, entries: Sequence[int]) -> "Ratings":
        """Those entries alone, numbered afresh."""
        chosen, pairs = list(entries), np.ix_(entries, entries)
        spreads = [Spread(covariance[pairs], freedom[chosen]) for covariance, freedom in self.spreads]
        return Ratings(self.values[chosen], self.groups[chosen], spreads, self.unseen[pairs])

    def with_mean_of(self, entries: Sequence[int]) -> "Ratings":
        """With one more entry at the end, which is the mean of those of these that have played."""
        played = [entry for entry in entries if not np.isnan(self.values[entry])] or list(entries)
        weights = np.vstack([np.eye(len(self.values)), np.isin(range(len(self.values)), played) / len(played)])
        spreads = [
            Spread(weights @ covariance @ weights.T, np.append(freedom, freedom[played].min()))
            for covariance, freedom in self.spreads
        ]
        values, groups = (
            np.append(self.values, self.values[played].mean()),
            np.append(self.groups, self.groups[played[0]]),
        )
        return Ratings(values, groups, spreads, weights @ self.unseen @ weights.T)

    def rating(self, entry: int) -> Estimate:
        """Against the mean strength of its group."""
        widths = [
            _quantile(freedom[entry], 0.05) * np.sqrt(max(covariance[entry, entry], 0) + self.unseen[entry, entry] ** 2)
            for covariance, freedom in self.spreads
        ]
        return _estimate(self.values[entry], np.max(widths))

    def difference(self, first: int, second: int) -> Estimate:
        if self.groups[first] != self.groups[second]:
            return Estimate(None, None, None)
        widths = [_quantile(freedom, 0.05) * error for error, freedom in self._errors(first, second)]
        return _estimate(self.values[first] - self.values[second], np.max(widths))

    def chance(self, first: int, second: int) -> float | None:
        """That `first` is truly the stronger, to someone who knows only these results."""
        gap, low, _ = self.difference(first, second)
        if gap is None or low is None:
            return None
        surest = min(scipy.special.stdtr(freedom, abs(gap) / error) for error, freedom in self._errors(first, second))
        return round(float(surest if gap >= 0 else 1 - surest), 6)

    def rank_ranges(self) -> list[tuple[int, int]]:
        """Each entry's best and worst rank. There is a 95% chance or more that all the ranges hold at once."""
        count = len(self.values)
        risk = 0.05 / max(1, count * (count - 1) / 2)
        first, second = np.arange(count)[:, None], np.arange(count)[None, :]
        gaps = self.values[first] - self.values[second]
        beats = self.groups[first] == self.groups[second]
        for (error, _), spread in zip(self._errors(first, second), self.spreads, strict=True):
            quantiles = _quantile(spread.freedom, risk)
            beats &= gaps > np.maximum(quantiles[first], quantiles[second]) * error
        return list(zip((1 + beats.sum(axis=0)).tolist(), (count - beats.sum(axis=1)).tolist(), strict=True))

    def _errors(self, first: Any, second: Any) -> list[tuple[Any, Any]]:
        """By each spread, the standard error of a difference and its degrees of freedom."""

        def apart(matrix: Floats) -> Any:
            return np.maximum(matrix[first, first] + matrix[second, second] - 2 * matrix[first, second], 0)

        def pooled(covariance: Floats, freedom: Floats) -> Any:
            """Welch and Satterthwaite's, provided that each has some."""
            one, other = (abs(covariance[each, each]) + self.unseen[each, each] ** 2 + 1e-9 for each in (first, second))
            ones, others = (np.where(freedom[each] > 0.999, freedom[each], np.nan) for each in (first, second))
            return (one + other) ** 2 / (one**2 / ones + other**2 / others)

        return [(np.sqrt(apart(each.covariance) + apart(self.unseen) ** 2), pooled(*each)) for each in self.spreads]


def _quantile(freedom: Any, risk: float) -> Any:
    return np.where(freedom > 0.999, scipy.special.stdtrit(np.maximum(freedom, 1), 1 - risk / 2), np.nan)


def _estimate(value: float, width: float) -> Estimate:
    # Without the noise of floating point, equal scores give equal ratings, and zero has no sign.
    ends = (value, value - width, value + width)
    return Estimate(*(None if np.isnan(end) else round(float(end), 6) + 0.0 for end in ends))
