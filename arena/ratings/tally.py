"""The few sums that the fit needs from a table, however many boards it played."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    """A board's score is eight whole numbers: each entry's chips over the four rotations, and then each one's fines."""

    boards: int
    sums: tuple[int, ...]
    products: tuple[int, ...]
    """The sum of the scores' outer products, row by row."""

    @staticmethod
    def of(scores: Sequence[Sequence[int]]) -> "Tally":
        columns = list(zip(*scores, strict=True))
        products = [
            sum(map(int.__mul__, first, second)) if any(first) and any(second) else 0
            for first in columns
            for second in columns
        ]
        return Tally(len(scores), tuple(map(sum, columns)), tuple(products))
