"""The few sums that the fit needs from a match, however many boards it played."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add, mul


@dataclass(frozen=True)
class Tally:
    """A board's score is whole numbers: each entry's chips over the rotations, and then each one's fines."""

    boards: int
    sums: tuple[int, ...]
    products: tuple[int, ...]
    """The sum of the scores' outer products, row by row."""

    @staticmethod
    def of(scores: Sequence[Sequence[int]]) -> "Tally":
        columns = list(zip(*scores, strict=True))
        products = [
            sum(map(mul, first, second)) if any(first) and any(second) else 0 for first in columns for second in columns
        ]
        return Tally(len(scores), tuple(map(sum, columns)), tuple(products))

    def __add__(self, other: "Tally") -> "Tally":
        sums, products = map(add, self.sums, other.sums), map(add, self.products, other.products)
        return Tally(self.boards + other.boards, tuple(sums), tuple(products))
