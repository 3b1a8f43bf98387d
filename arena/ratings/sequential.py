"""The test of whether one bot is better than another, which stays valid however often it is looked at.

Each board gives a difference between the two bots' scores. Between close bots nearly all differences are zero and the
rest are skewed, so an estimated variance is no guide. This test bets against a supposed mean difference instead,
staking a fixed share of its wealth on each board. If that mean is right the bets are fair, and the chance that they
ever multiply the wealth by 40 is at most 1 in 40. So a large enough return, called the *proof*, refutes that mean, and
the interval is the range of means that are not refuted. A return does not depend on the order of the boards, so the
test keeps only a count of each possible difference.

`SequentialTest` ends at the first verdict. `Measurement` makes the same kind of bets, but ends when its interval is
narrow enough, and only then gives a verdict.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from arena.ratings.estimates import Estimate
from arena.rules import FINE, Contract, Rules

Verdict = Literal["better", "worse", "equal", "undecided"]
DesignVersion = Literal[1, 2]

_LAST_STAKES = np.geomspace(0.001, 0.999, 40)
# A stored comparison must end where it did, so neither of these may change. The proof is from benchmarks/verdicts.py.
_MEASURING_STAKES = np.geomspace(0.00001, 0.999, 60)
_MEASURING_PROOF = 20


class _Design(NamedTuple):
    """A design is the bets that one version of the test makes, and the returns that it takes as proof."""

    stakes: tuple[float, ...]
    """Each stake is the share of the wealth that would be lost on the worst difference."""
    weights: tuple[float, ...]
    """The wealth is first divided among the stakes in these shares."""
    proof: float
    """This return refutes a mean of zero."""
    proof_at_margin: float
    """This return refutes a mean at the margin.

    It may be less than `proof`, since only one side of a margin can be called equal by mistake, and few looks come near
    it.
    """
    proof_at_cap: float
    """At the cap, this return from the best stake alone is proof, since the cap is one look that was planned."""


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
    """Return the largest possible difference between two scores in one seat, a fine included."""
    return max(_scores(rules)) - min(_scores(rules)) + FINE


def largest_loss(rules: Rules) -> int:
    """Return the most chips that one seat can lose in a deal, without a fine."""
    return -min(_scores(rules))


class SequentialTest:
    """A sequential test says which of two bots is better, and stays valid however often it is asked.

    The test allows for a difference that has yet to be seen: in version 1 of any size, and in version 2 as large as the
    dearest contract lost, or as the largest so far.
    """

    def __init__(self, rules: Rules, margin: float, cap: int, step: int = 1, version: DesignVersion = 2) -> None:
        """Begin a test, which is looked at after every `step` differences and at the cap.

        `margin` is in chips per 100 deals.
        """
        self._design, self._margin, self._cap, self._step = _DESIGNS[version], margin / 100, cap, step
        self._largest = largest_difference(rules)
        self._bound = self._largest if version == 1 else largest_loss(rules)
        self._differences = np.arange(-self._largest, self._largest + 1)
        self._counts = np.zeros(len(self._differences))
        self.deals = 0
        self.verdict: Verdict = "undecided"
        self.has_ended = False
        """Whether the test has found what it was after, or has reached the cap."""

    def read(self, differences: Sequence[int]) -> None:
        """Take the next differences, up to the one at which the test ends."""
        unread = np.asarray(differences, dtype=int)
        while not self.has_ended and len(unread):
            self._bound = max(self._bound, abs(int(unread[0])))
            beyond = np.flatnonzero(abs(unread) > self._bound)
            within, unread = np.split(unread, [beyond[0] if len(beyond) else len(unread)])
            self._read_within_bound(within)
        if not self.has_ended and self.deals == self._cap:
            self.has_ended = True
            if self._is_at_last_look:
                self._give_verdict()

    def estimate(self) -> Estimate:
        """Return the mean difference, and the range of means that the bets have not refuted."""
        return self._estimate(self._counts)

    def estimate_part(self, differences: Sequence[int]) -> Estimate:
        """Return what some of the differences add to the mean, by counting all the others as zero.

        A part that holds the whole difference therefore has the interval of the whole.
        """
        counts = np.bincount(np.asarray(differences, dtype=int) + self._largest, minlength=len(self._counts))
        counts[self._largest] += self.deals - len(differences)
        return self._estimate(counts.astype(float))

    def forecast(self) -> int:
        """Return about how many deals the test will take in all, if they go on as they have begun."""
        scales = np.geomspace(1, max(1, self._cap / max(self.deals, 1)), 100)
        ends = np.flatnonzero(self._ends_at(np.outer(scales, self._counts)))
        return int(self.deals * scales[ends[0]]) if len(ends) else self._cap

    @property
    def _is_at_last_look(self) -> bool:
        return self.deals == self._cap and self._design.proof_at_cap < np.inf

    def _read_within_bound(self, differences: Any) -> None:
        """Take differences of which none exceeds the bound, up to the first look at which the test ends."""
        # All looks are taken at once: `counts` gets a row for each look, and a last row for the end of these data.
        looks = (self.deals % self._step + len(differences)) // self._step
        rows = (self.deals % self._step + np.arange(len(differences))) // self._step
        cells = rows * len(self._counts) + differences + self._largest
        added = np.bincount(cells, minlength=(looks + 1) * len(self._counts)).reshape(looks + 1, -1)
        counts = self._counts + added.cumsum(axis=0, dtype=float)
        stops = np.flatnonzero(self._ends_at(counts[:looks]))
        self._counts = counts[stops[0] if len(stops) else looks]
        if len(stops):
            self.has_ended = True
            # This comes before the deals are counted, since reaching the cap changes what it takes to refute a mean.
            self._give_verdict()
        self.deals = int(self._counts.sum())

    def _ends_at(self, counts: Any) -> Any:
        """Say for each row of counts whether the test would end there."""
        return np.any(list(self._findings(counts).values()), axis=0)

    def _give_verdict(self) -> None:
        self.verdict = next((name for name, found in self._findings(self._counts).items() if found), "undecided")

    def _findings(self, counts: Any) -> dict[Verdict, Any]:
        return {
            "better": self._is_refuted(counts, 0, +1),
            "worse": self._is_refuted(counts, 0, -1),
            "equal": self._is_refuted(counts, -self._margin, +1) & self._is_refuted(counts, self._margin, -1),
        }

    def _estimate(self, counts: Any) -> Estimate:
        if not self.deals:
            return Estimate(None, None, None)
        mean = float(counts @ self._differences / self.deals)
        ends = [self._end_of_interval(counts, mean, side) for side in (+1, -1)]
        return Estimate(*(round(100 * value, 6) + 0.0 for value in (mean, *ends)))

    def _end_of_interval(self, counts: Any, mean: float, side: int) -> float:
        """Find the furthest mean that is not refuted: the lowest if `side` is +1, and the highest if it is -1."""
        refuted, standing = -side * float(self._bound), mean
        # Zero takes more refuting than the means beside it, so a search could step over it, and leave an interval
        # that is clear of zero beside a verdict of undecided.
        if side * mean > 0 and not self._is_refuted(counts, 0, side):
            standing = 0
        for _ in range(32):
            middle = (refuted + standing) / 2
            if self._is_refuted(counts, middle, side):
                refuted = middle
            else:
                standing = middle
        return standing

    def _is_refuted(self, counts: Any, mean: float, side: int) -> Any:
        """Say whether bets that the truth lies to one side of `mean` have returned enough."""
        design = self._design
        proof = design.proof * (design.proof_at_margin / design.proof) ** min(1, abs(mean) / self._margin)
        is_refuted = self._returns(counts, mean, side, design.stakes) @ design.weights >= proof
        if self._is_at_last_look:
            is_refuted |= self._returns(counts, mean, side, _LAST_STAKES).max(axis=-1) >= design.proof_at_cap
        return is_refuted

    def _returns(self, counts: Any, mean: Any, side: int, stakes: Any) -> Any:
        """Work out what each stake has been multiplied by. `mean` is one number, or one for each row of counts."""
        is_seen = np.atleast_2d(counts).any(axis=0)
        mean = np.asarray(mean)[..., None]
        # No mean lies beyond the bound, so a bet against such a mean risks nothing.
        at_risk = np.maximum(self._bound + side * mean, 1e-9)
        edges = side * (self._differences[is_seen] - mean) / at_risk
        growth = np.einsum("...d,...ds->...s", counts[..., is_seen], np.log1p(edges[..., None] * stakes))
        return np.exp(np.clip(growth, -50, 50))


class Measurement(SequentialTest):
    """A measurement is a test that goes on until both ends of its interval are within a given distance of the mean.

    When it ends depends on how widely the differences are spread, and not on which bot is ahead. So, like a test at its
    cap, it has only one look at the result, and there the best stake counts. The verdict is what that interval shows.
    """

    def __init__(self, rules: Rules, margin: float, cap: int, step: int, within: float) -> None:
        """Begin a measurement. `within` is the distance to reach, in chips per 100 deals."""
        super().__init__(rules, margin, cap, step)
        self._within = within / 100

    def _ends_at(self, counts: Any) -> Any:
        means = counts @ self._differences / np.maximum(counts.sum(axis=-1), 1)
        return self._is_refuted(counts, means - self._within, +1) & self._is_refuted(counts, means + self._within, -1)

    def _is_refuted(self, counts: Any, mean: Any, side: int) -> Any:
        return self._returns(counts, mean, side, _MEASURING_STAKES).max(axis=-1) >= _MEASURING_PROOF
