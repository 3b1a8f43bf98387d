"""How often a final puts the best of 150 bots first, with stages and without, and what a twin then buys."""

import sys
from collections.abc import Sequence
from functools import cache

import click
import numpy as np
from numpy.typing import NDArray

from arena.ratings.fit import rate
from arena.ratings.matches import SCORE_PER_CHIP, Matches
from arena.ratings.noise import Noise
from arena.ratings.strengths import Strengths
from arena.rules import STANDARD
from arena.tournament.schedule import schedule
from arena.tournament.stages import later_stage_length, stage_sizes

BOTS, SPREAD, DEALS = 150, 10, 75_000
_BOARD_DEVIATION = 2.3
"""Of a sound bot's chips on one board, as measured among the bundled ones."""
_GIFT = 0.3


@cache
def _stage(size: int, boards: int) -> tuple[NDArray[np.int64], int]:
    matches, length = later_stage_length(size, boards)
    return np.array(schedule(size, matches)), length


def winner(
    strengths: NDArray[np.float64], stages: int, deals: int, rng: np.random.Generator, twins: Sequence[int] = ()
) -> int:
    """Play a final of that many deals in all. The second of `twins` gives chips to the first in the last stage."""
    left = np.arange(len(strengths))
    for going_on in (*stage_sizes(len(strengths), stages), 1):
        tables, boards = _stage(len(left), deals // 4 // stages)
        chips = strengths[left[tables]] * boards / SCORE_PER_CHIP
        chips += rng.normal(0, _BOARD_DEVIATION * (4 / 3 * boards) ** 0.5, tables.shape)
        if twins and going_on == 1:
            taker, giver = (left[tables] == twin for twin in twins)
            chips += (
                4 * _GIFT * boards * (taker * giver.any(axis=1)[:, None] - 1.0 * giver * taker.any(axis=1)[:, None])
            )
        chips = np.round(chips - chips.mean(axis=1, keepdims=True))
        # Only the ratings are used, and they do not depend on the products.
        rows = np.column_stack([tables, np.full(len(tables), boards), chips, np.zeros((len(tables), 4 + 64))])
        ratings = rate(Strengths(Matches.from_rows(len(left), rows.astype(np.int64)), Noise.of(STANDARD))).values
        left = np.sort(left[np.argsort(-ratings)[:going_on]])
    return int(left[0])


@click.command()
@click.option("--runs", default=2000, show_default=True)
def main(runs: int) -> None:
    rng = np.random.default_rng(0)
    fields = [-np.sort(rng.normal(0, SPREAD, BOTS)) for _ in range(runs)]
    found = {}
    for stages, deals in ((1, DEALS), (1, 4 * DEALS), (2, DEALS), (3, DEALS)):
        found[stages, deals] = np.mean([winner(field, stages, deals, rng) == 0 for field in fields])
        with_twin = np.mean(
            [winner(np.r_[field[:4], field[3:-1]], stages, deals, rng, (3, 4)) == 3 for field in fields[:500]]
        )
        print(f"{deals:,} deals, in stages: {stages}. The best wins {found[stages, deals]:.0%} of the time.", end=" ")
        print(f"With a twin, the fourth best wins {with_twin:.0%}.")
    sys.exit(bool(found[2, DEALS] < found[1, 4 * DEALS]))


if __name__ == "__main__":
    main()
