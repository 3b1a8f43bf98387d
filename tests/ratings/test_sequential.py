import numpy as np
import pytest

from arena.ratings.sequential import SequentialTest, largest_difference
from arena.referee.boards import PAIRED_CYCLE
from arena.report.figures import interval
from arena.rules import STANDARD, Rules
from benchmarks.verdicts import CAP, MARGIN, SHAPES, plain_width, simulate


@pytest.mark.parametrize("shape", SHAPES)
def test_equal_bots_are_seldom_called_different(shape):
    found = simulate(shape, gap=0, runs=1000)

    assert found.verdicts["better"] + found.verdicts["worse"] <= 0.05


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("side", [+1, -1])
def test_bots_one_margin_apart_are_seldom_called_equal(shape, side):
    assert simulate(shape, gap=side * MARGIN, runs=100).verdicts["equal"] <= 0.05


@pytest.mark.parametrize("shape", SHAPES)
def test_twice_the_margin_is_found(shape):
    found = simulate(shape, gap=2 * MARGIN, runs=100)

    assert found.verdicts["better"] >= 0.9
    assert found.covered >= 0.95


@pytest.mark.parametrize("shape", ["many small gains", "rare large losses", "unlike bots"])
def test_the_cap_gives_nearly_the_plain_interval(shape):
    found = simulate(shape, gap=0, runs=200, cap=3000)

    assert found.width < 1.45 * plain_width(shape, 3000)
    assert found.covered >= 0.95


def test_a_verdict_is_never_shown_beside_a_bound_of_zero():
    rng = np.random.default_rng(1)
    for _ in range(100):
        test = SequentialTest(STANDARD, 0.01, CAP, PAIRED_CYCLE)
        test.read(SHAPES["many small gains"].draw(-5, CAP, rng))

        assert test.verdict == "worse"
        assert float(interval(*test.estimate()[1:]).split()[-1]) < 0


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
