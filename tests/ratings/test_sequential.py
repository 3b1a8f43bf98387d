import numpy as np
import pytest

from arena.ratings.sequential import Measurement, SequentialTest, largest_difference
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


def verdict_shown_by(low, high):
    return (
        "better" if low > 0 else "worse" if high < 0 else "equal" if -MARGIN <= low <= high <= MARGIN else "undecided"
    )


def test_an_undecided_comparison_never_shows_an_interval_that_is_clear_of_zero():
    for losses in range(20, 60):
        test = SequentialTest(STANDARD, MARGIN, CAP, 240)
        test.read([-3] * losses + [0] * (240 - losses))

        assert test.verdict == verdict_shown_by(*test.estimate()[1:])


def test_a_part_that_holds_the_whole_difference_has_the_interval_of_the_whole():
    test = SequentialTest(STANDARD, MARGIN, 100, PAIRED_CYCLE)
    test.read([-4, 0, 0, 0, 2] * 20)

    assert test.estimate_part([-4, 2] * 20) == test.estimate()
    assert test.estimate_part([2] * 20).value == 40


@pytest.mark.parametrize("shape", ["rare large gains", "rare large losses"])
def test_a_measurement_covers_the_truth_where_that_is_hardest(shape):
    """Skewed differences can look steadier than they are, which ends a measurement too soon."""
    assert simulate(shape, gap=0, runs=300, within=7).covered >= 0.95


@pytest.mark.parametrize(
    ("shape", "gap", "within", "cap"),
    [
        ("unlike bots", 30, 8, CAP),
        ("unlike bots", -8, 8, CAP),
        ("one board in 200", 0, 2, CAP),
        ("unlike bots", 9, 1, 1000),
    ],
)
def test_a_measurement_ends_at_its_width_or_its_cap_with_the_verdict_that_its_interval_shows(shape, gap, within, cap):
    for test in simulate(shape, gap, runs=20, cap=cap, within=within).tests:
        value, low, high = test.estimate()

        assert test.verdict == verdict_shown_by(low, high)
        assert test.deals == cap or 0.8 * within < max(value - low, high - value) <= within + 1e-5


def test_a_measurement_is_foretold_and_does_not_depend_on_how_the_differences_arrive():
    differences = SHAPES["unlike bots"].draw(20, 30_000, np.random.default_rng(5))
    whole, pieces = (Measurement(STANDARD, MARGIN, CAP, PAIRED_CYCLE, within=5) for _ in range(2))
    whole.read(differences)
    pieces.read(differences[:3000])
    forecast = pieces.forecast()
    for piece in np.array_split(differences[3000:], 97):
        pieces.read(piece)

    assert (whole.verdict, whole.deals, whole.estimate()) == (pieces.verdict, pieces.deals, pieces.estimate())
    assert forecast == pytest.approx(whole.deals, rel=0.15)
