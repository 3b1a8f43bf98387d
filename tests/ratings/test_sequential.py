from collections import Counter

import numpy as np
import pytest

from arena.ratings.sequential import SequentialTest, largest_difference
from arena.referee.boards import PAIRED_CYCLE
from arena.rules import STANDARD, Rules

MARGIN, CAP = 2, 100_000
# How often the two bots differ at all, what the new one then gains, and what it loses.
SHAPES = {
    "many small gains": (0.04, 2, -12),
    "rare large gains": (0.04, 18, -2),
    "one board in 200": (0.005, 12, -6),
    "unlike bots": (0.25, 4, -6),
}


def outcomes(shape, gap, runs=100):
    """How often each verdict is given."""
    rate, gain, loss = SHAPES[shape]
    gains = (gap / 100 / rate - loss) / (gain - loss)
    rng, verdicts = np.random.default_rng(list(SHAPES).index(shape)), Counter()
    for _ in range(runs):
        test = SequentialTest(STANDARD, MARGIN, CAP, PAIRED_CYCLE)
        while test.verdict == "undecided" and test.deals < CAP:
            luck = rng.random(10_000)
            test.read(np.where(luck < rate * gains, gain, loss * (luck < rate)))
        verdicts[test.verdict] += 1
    print(shape, gap, dict(verdicts))
    return Counter({verdict: count / runs for verdict, count in verdicts.items()})


@pytest.mark.parametrize("shape", SHAPES)
def test_equal_bots_are_seldom_called_different(shape):
    verdicts = outcomes(shape, gap=0, runs=1000)

    assert verdicts["better"] + verdicts["worse"] <= 0.05


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("side", [+1, -1])
def test_bots_one_margin_apart_are_seldom_called_equal(shape, side):
    assert outcomes(shape, gap=side * MARGIN)["equal"] <= 0.05


@pytest.mark.parametrize("shape", SHAPES)
def test_twice_the_margin_is_found(shape):
    assert outcomes(shape, gap=2 * MARGIN)["better"] >= 0.9


def test_the_verdict_does_not_depend_on_how_the_differences_arrive():
    differences = np.random.default_rng(5).choice([0, -6, 4], 20_000, p=[0.9, 0.06, 0.04])
    whole, pieces = (SequentialTest(STANDARD, MARGIN, CAP, PAIRED_CYCLE) for _ in range(2))
    whole.read(differences)
    for piece in np.array_split(differences, 97):
        pieces.read(piece)

    assert (whole.verdict, whole.deals, whole.estimate()) == (pieces.verdict, pieces.deals, pieces.estimate())
    assert whole.verdict == "worse"
    assert whole.estimate().high < 0


def test_the_bound_follows_the_rules():
    assert largest_difference(STANDARD) == 18 + 18 + 3
    assert largest_difference(Rules(["overtricks"])) == 33 + 36 + 3
