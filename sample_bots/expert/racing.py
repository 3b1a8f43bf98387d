"""Sharing a fixed number of trials among moves, so that most go to the ones that are hard to tell apart."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import sqrt
from typing import TypeVar

from masks import Layout

M = TypeVar("M")

LAYOUTS_PER_HEAT = 8
FIRST_CUT = 16
"""In layouts. Fewer would say too little about the spread."""
STANDARD_ERRORS = 2.3
"""A move drops out when it is this far behind the leader."""


def race(
    moves: Sequence[M], layouts: Iterator[Layout], score: Callable[[Layout, Sequence[M]], list[float]], trials: int
) -> M:
    """The move with the best mean score, or the first of equals. A trial is one move on one layout.

    All moves meet the same layouts, so the luck of the draw largely cancels out of their differences.
    """
    scores: dict[M, list[float]] = {move: [] for move in moves}
    leader = moves[0]
    while len(moves) > 1 and trials > 0:
        for layout in islice(layouts, LAYOUTS_PER_HEAT):
            for move, value in zip(moves, score(layout, moves), strict=True):
                scores[move].append(value)
        # Drawing a layout costs about as much as a trial.
        trials -= LAYOUTS_PER_HEAT * (len(moves) + 1)
        leader = max(moves, key=lambda move: sum(scores[move]))
        if len(scores[leader]) >= FIRST_CUT:
            moves = [move for move in moves if not _is_beaten(scores[move], scores[leader])]
    return leader


def _is_beaten(scores: Sequence[float], leading: Sequence[float]) -> bool:
    gaps = [lead - score for lead, score in zip(leading, scores, strict=True)]
    return sum(gaps) > STANDARD_ERRORS * sqrt(sum([gap * gap for gap in gaps]))
