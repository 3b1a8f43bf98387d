"""The few sums that the fit needs from a match, however many boards it played."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add, mul


@dataclass(frozen=True)
class Tally:
    """A tally is the sums over some boards from which their means and covariances can be found.

    A board's score is a list of whole numbers: each place's chips over the rotations, and then each place's fines.
    """

    boards: int
    sums: tuple[int, ...]
    products: tuple[int, ...]
    """These are the sums of the products of each two numbers of a score, as a square matrix laid out row by row."""

    @staticmethod
    def of(scores: Sequence[Sequence[int]]) -> "Tally":
        """Add up the scores of some boards."""
        columns = list(zip(*scores, strict=True))
        products = [
            sum(map(mul, first, second)) if any(first) and any(second) else 0 for first in columns for second in columns
        ]
        return Tally(len(scores), tuple(map(sum, columns)), tuple(products))

    def __add__(self, other: "Tally") -> "Tally":
        sums, products = map(add, self.sums, other.sums), map(add, self.products, other.products)
        return Tally(self.boards + other.boards, tuple(sums), tuple(products))
