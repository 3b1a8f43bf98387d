"""How often a comparison's verdict and interval are wrong, and how soon they come, on made-up differences."""

import sys
from itertools import product
from statistics import mean, median
from typing import NamedTuple, get_args

import click
import numpy as np

from arena.ratings.sequential import DesignVersion, Measurement, SequentialTest, Verdict
from arena.referee.boards import PAIRED_CYCLE
from arena.rules import STANDARD

MARGIN, CAP = 2, 100_000
_SHORT_CAP = 3000
_WITHINS = (2, 5, 7, 10, 20)
_READ_AT_ONCE = 5000


class Shape(NamedTuple):
    """A kind of difference: how often two bots differ at all, and what the new one then gains or loses."""

    rate: float
    gain: int
    loss: int

    def draw(self, gap: float, deals: int, rng: np.random.Generator) -> np.ndarray:
        """`gap` is the true mean, in chips per 100 deals."""
        gains = (gap / 100 / self.rate - self.loss) / (self.gain - self.loss)
        luck = rng.random(deals)
        return np.where(luck < self.rate * gains, self.gain, self.loss * (luck < self.rate))


SHAPES = {
    "many small gains": Shape(0.04, 2, -12),
    "rare large gains": Shape(0.04, 18, -2),
    "rare large losses": Shape(0.06, 2, -18),
    "one board in 200": Shape(0.005, 12, -6),
    "unlike bots": Shape(0.25, 4, -6),
}


class Simulation(NamedTuple):
    """What many comparisons of one pair of bots came to."""

    verdicts: dict[str, float]
    """The share of each."""
    tests: list[SequentialTest]
    gap: float

    @property
    def deals(self) -> float:
        return median(test.deals for test in self.tests)

    @property
    def covered(self) -> float:
        """The share of intervals that hold the true gap."""
        return sum(low <= self.gap <= high for low, high in self._intervals()) / len(self.tests)

    @property
    def width(self) -> float:
        return median(high - low for low, high in self._intervals())

    def _intervals(self) -> list[tuple[float, float]]:
        return [(low or 0, high or 0) for _, low, high in map(SequentialTest.estimate, self.tests)]


def simulate(
    shape: str, gap: float, runs: int, cap: int = CAP, version: DesignVersion = 2, within: float | None = None
) -> Simulation:
    rng, tests = np.random.default_rng(list(SHAPES).index(shape)), []
    for _ in range(runs):
        terms = STANDARD, MARGIN, cap, PAIRED_CYCLE
        test = Measurement(*terms, within) if within else SequentialTest(*terms, version)
        while not test.has_ended:
            test.read(SHAPES[shape].draw(gap, min(_READ_AT_ONCE, cap - test.deals), rng).tolist())
        tests.append(test)
    shares = {verdict: sum(test.verdict == verdict for test in tests) / runs for verdict in get_args(Verdict)}
    return Simulation(shares, tests, gap)


def plain_width(shape: str, deals: int) -> float:
    """Of the usual paired interval between equal bots, which allows for one look and no unseen loss."""
    spread = SHAPES[shape].draw(0, 1_000_000, np.random.default_rng(0)).std()
    return float(2 * 1.96 * 100 * spread / np.sqrt(deals))


def report_measurements(runs: int) -> bool:
    """Print how `--within` fares, and return whether it missed its error rates."""
    has_missed = False
    for shape, within in product(SHAPES, _WITHINS):
        equal, above, below = (simulate(shape, MARGIN * times, runs, within=within) for times in (0, 1, -1))
        different = equal.verdicts["better"] + equal.verdicts["worse"]
        called_equal = max(above.verdicts["equal"], below.verdicts["equal"])
        covered = mean(each.covered for each in (equal, above, below))
        print(
            f"{shape}, within {within}: equal bots called different {different:.1%}, a margin apart called equal "
            f"{called_equal:.1%}, intervals cover {covered:.1%}. It takes {equal.deals:,.0f} deals, for "
            f"±{equal.width / 2:.2f} beside a plain ±{plain_width(shape, int(equal.deals)) / 2:.2f}.",
            flush=True,
        )
        has_missed |= max(different, called_equal, 1 - covered) > 0.05
    return has_missed


@click.command()
@click.option("--runs", default=2000, show_default=True)
@click.option("--within", "is_measuring", is_flag=True, help="Simulate comparisons that have --within instead.")
def main(runs: int, is_measuring: bool) -> None:
    sys.exit(int(report_measurements(runs) if is_measuring else report_verdicts(runs)))


def report_verdicts(runs: int) -> bool:
    """Print how comparisons that end at a verdict fare, and return whether they missed their error rates."""
    has_missed = False
    for shape in SHAPES:
        equal, above, below, twice = (simulate(shape, MARGIN * times, runs) for times in (0, 1, -1, 2))
        capped, earlier = simulate(shape, 0, runs, _SHORT_CAP), simulate(shape, 2 * MARGIN, runs, CAP, 1)
        different = equal.verdicts["better"] + equal.verdicts["worse"]
        called_equal = max(above.verdicts["equal"], below.verdicts["equal"])
        covered = min(each.covered for each in (equal, above, below, twice, capped))
        print(
            f"{shape}: equal bots called different {different:.1%}, a margin apart called equal {called_equal:.1%}, "
            f"intervals cover {covered:.1%} at least. Twice the margin is found {twice.verdicts['better']:.1%} of the "
            f"time, in {twice.deals:,.0f} deals; version 1 took {earlier.deals:,.0f}. At a cap of {_SHORT_CAP:,}: "
            f"±{capped.width / 2:.1f}, beside a plain ±{plain_width(shape, _SHORT_CAP) / 2:.1f}.",
            flush=True,
        )
        has_missed |= max(different, called_equal) > 0.05
    return has_missed


if __name__ == "__main__":
    main()
