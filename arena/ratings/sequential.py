"""Whether one bot is better than another, by a test that stays valid however often it is looked at.

Between close bots nearly all differences are zero and the rest are skewed, so an estimated variance is no guide. This
test bets against a supposed mean difference instead. If that mean is right the bets are fair, and the chance that they
ever multiply their stake by 40 is at most 1 in 40.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from arena.ratings.estimates import Estimate
from arena.rules import FINE, Contract, Rules

Verdict = Literal["better", "worse", "equal", "undecided"]
Version = Literal[1, 2]

_LAST_STAKES = np.geomspace(0.001, 0.999, 40)


class _Design(NamedTuple):
    stakes: tuple[float, ...]
    """As shares of what would be lost whole on the worst difference."""
    weights: tuple[float, ...]
    proof: float
    """The return that refutes a mean of zero."""
    proof_at_margin: float
    """Only one side of a margin can be called equal by mistake, and few looks come near it, so this may be less."""
    proof_at_cap: float
    """The cap is one look, planned beforehand, so there the return of the best stake counts."""


# A stored comparison keeps its version, so neither may change. The second's figures come from benchmarks/verdicts.py.
_DESIGNS = {
    1: _Design((0.99, 0.5, 0.2), (0.6, 0.2, 0.2), 40, 40, np.inf),
    2: _Design((0.99, 0.5, 0.22, 0.08), (0.38, 0.38, 0.17, 0.07), 50, 16, 24),
}


def _scores(rules: Rules) -> list[int]:
    return [
        rules.payment(contract, tricks) * (1 if contract is Contract.PROP_AND_COP else 3)
        for contract in Contract
        for tricks in range(14)
    ]


def largest_difference(rules: Rules) -> int:
    """Between two scores in one seat, a fine included."""
    return max(_scores(rules)) - min(_scores(rules)) + FINE


def largest_loss(rules: Rules) -> int:
    return -min(_scores(rules))


class SequentialTest:
    """Says which of two bots is better, and stays valid however often it is asked.

    It allows for a difference that has yet to be seen: in version 1 of any size, and in version 2 as large as the
    dearest contract lost, or as the largest so far.
    """

    def __init__(self, rules: Rules, margin: float, cap: int, step: int = 1, version: Version = 2) -> None:
        """`margin` is in chips per 100 deals. The test is looked at after every `step` differences, and at the cap."""
        self._design, self._margin, self._cap, self._step = _DESIGNS[version], margin / 100, cap, step
        self._largest = largest_difference(rules)
        self._bound = self._largest if version == 1 else largest_loss(rules)
        self._differences = np.arange(-self._largest, self._largest + 1)
        self._counts = np.zeros(len(self._differences))
        self.deals = 0
        self.verdict: Verdict = "undecided"

    def read(self, differences: Sequence[int]) -> None:
        """Take the next differences, up to the one at which there is a verdict."""
        unread = np.asarray(differences, dtype=int)
        while self.verdict == "undecided" and len(unread):
            self._bound = max(self._bound, abs(int(unread[0])))
            beyond = np.flatnonzero(abs(unread) > self._bound)
            within, unread = np.split(unread, [beyond[0] if len(beyond) else len(unread)])
            self._read_within_bound(within)
        if self.verdict == "undecided" and self._is_at_last_look:
            self.verdict = next((name for name, found in self._findings(self._counts).items() if found), "undecided")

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
                if self._is_refuted(self._counts, middle, side):
                    refuted = middle
                else:
                    standing = middle
            ends.append(standing)
        return Estimate(*(round(100 * value, 6) + 0.0 for value in (mean, *ends)))

    def forecast(self) -> int:
        """About how many deals a verdict will take in all, if they go on as they have begun."""
        scales = np.geomspace(1, max(1, self._cap / max(self.deals, 1)), 100)
        ends = np.flatnonzero(np.any(list(self._findings(np.outer(scales, self._counts)).values()), axis=0))
        return int(self.deals * scales[ends[0]]) if len(ends) else self._cap

    @property
    def _is_at_last_look(self) -> bool:
        return self.deals == self._cap and self._design.proof_at_cap < np.inf

    def _read_within_bound(self, differences: Any) -> None:
        # The counts of each difference, at each look and after the last difference.
        looks = (self.deals % self._step + len(differences)) // self._step
        rows = (self.deals % self._step + np.arange(len(differences))) // self._step
        cells = rows * len(self._counts) + differences + self._largest
        added = np.bincount(cells, minlength=(looks + 1) * len(self._counts)).reshape(looks + 1, -1)
        counts = self._counts + added.cumsum(axis=0, dtype=float)
        findings, last = self._findings(counts[:looks]), looks
        if len(stops := np.flatnonzero(np.any(list(findings.values()), axis=0))):
            last = stops[0]
            self.verdict = next(verdict for verdict, found in findings.items() if found[last])
        self._counts = counts[last]
        self.deals = int(self._counts.sum())

    def _findings(self, counts: Any) -> dict[Verdict, Any]:
        return {
            "better": self._is_refuted(counts, 0, +1),
            "worse": self._is_refuted(counts, 0, -1),
            "equal": self._is_refuted(counts, -self._margin, +1) & self._is_refuted(counts, self._margin, -1),
        }

    def _is_refuted(self, counts: Any, mean: float, side: int) -> Any:
        """Whether bets that the truth lies to one side of `mean` have returned enough."""
        design = self._design
        # A difference beyond the bound has not been seen, so it matters only that its return is a number.
        edges = np.maximum(side * (self._differences - mean) / (self._bound + side * mean), -1)

        def returns(stakes: Any) -> Any:
            return np.exp(np.clip(counts @ np.log1p(np.outer(edges, stakes)), -50, 50))

        proof = design.proof * (design.proof_at_margin / design.proof) ** min(1, abs(mean) / self._margin)
        is_refuted = returns(design.stakes) @ design.weights >= proof
        if self._is_at_last_look:
            is_refuted |= returns(_LAST_STAKES).max(axis=-1) >= design.proof_at_cap
        return is_refuted
