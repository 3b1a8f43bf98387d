"""Whether one bot is better than another, by a test that stays valid however often it is looked at.

Between close bots nearly all differences are zero and the rest are skewed, so an estimated variance is no guide. This
test bets against a supposed mean difference instead. If that mean is right the bets are fair, and the chance that they
ever multiply their stake by 40 is at most 1 in 40.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from arena.ratings.estimates import Estimate
from arena.rules import FINE, Contract, Rules

Verdict = Literal["better", "worse", "equal", "undecided"]

_STAKES = np.array([0.99, 0.5, 0.2])
_WEIGHTS = np.array([0.6, 0.2, 0.2])
_PROOF = 40


def largest_difference(rules: Rules) -> int:
    """Between two scores in one seat, a fine included."""
    payments = [
        rules.payment(contract, tricks) * (1 if contract is Contract.PROP_AND_COP else 3)
        for contract in Contract
        for tricks in range(14)
    ]
    return max(payments) - min(payments) + FINE


class SequentialTest:
    """Says which of two bots is better, and stays valid however often it is asked."""

    def __init__(self, bound: int, margin: float, step: int = 1) -> None:
        """`margin` is in chips per 100 deals. The test is looked at after every `step` differences."""
        self._bound, self._margin, self._step = bound, margin / 100, step
        self._differences = np.arange(-bound, bound + 1)
        self._counts = np.zeros(len(self._differences))
        self.deals = 0
        self.verdict: Verdict = "undecided"

    def read(self, differences: Sequence[int]) -> None:
        """Take the next differences, up to the one at which there is a verdict."""
        if self.verdict != "undecided" or not len(differences):
            return
        # The counts of each difference, at each look and after the last difference.
        looks = (self.deals % self._step + len(differences)) // self._step
        rows = (self.deals % self._step + np.arange(len(differences))) // self._step
        cells = rows * len(self._counts) + np.asarray(differences) + self._bound
        added = np.bincount(cells, minlength=(looks + 1) * len(self._counts)).reshape(looks + 1, -1)
        counts = self._counts + added.cumsum(axis=0, dtype=float)

        def is_refuted(mean: float, side: int) -> Any:
            return _is_proof(counts[:looks] @ self._gains(mean, side))

        findings: dict[Verdict, Any] = {
            "better": is_refuted(0, +1),
            "worse": is_refuted(0, -1),
            "equal": is_refuted(-self._margin, +1) & is_refuted(self._margin, -1),
        }
        last = looks
        if len(stops := np.flatnonzero(np.any(list(findings.values()), axis=0))):
            last = stops[0]
            self.verdict = next(verdict for verdict, found in findings.items() if found[last])
        self._counts = counts[last]
        self.deals = int(self._counts.sum())

    def estimate(self) -> Estimate:
        """The mean difference, and the range of means that the bets have not refuted."""
        if not self.deals:
            return Estimate(None, None, None)
        mean = float(self._counts @ self._differences / self.deals)
        ends = []
        for side in (+1, -1):
            refuted, standing = -side * float(self._bound), mean
            for _ in range(32):
                middle = (refuted + standing) / 2
                if _is_proof(self._counts @ self._gains(middle, side)):
                    refuted = middle
                else:
                    standing = middle
            ends.append(standing)
        return Estimate(*(round(100 * value, 6) + 0.0 for value in (mean, *ends)))

    def _gains(self, mean: float, side: int) -> Any:
        """For each difference and stake, the log of the return on a bet that the truth lies to one side of `mean`."""
        return np.log1p(np.outer(side * (self._differences - mean) / (self._bound + side * mean), _STAKES))


def _is_proof(log_returns: Any) -> Any:
    return np.exp(np.clip(log_returns, -50, 50)) @ _WEIGHTS >= _PROOF
