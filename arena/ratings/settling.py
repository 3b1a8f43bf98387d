"""Whose place in a league is least sure, and when it is sure enough."""

from collections.abc import Sequence
from math import erfc, hypot, sqrt
from typing import NamedTuple

_NEIGHBOURS = 6
"""On each side. Those further away are seldom in doubt, and would make a large field slow."""
_LEAST_DOUBT, _MOST_DOUBT = 0.3, 1.0
_USUAL_ERROR_OF_ONE_BOARD = 147
"""The half-width of an interval, in chips per 100 deals, which falls with the square root of the boards."""


class Terms(NamedTuple):
    """When an entry has played enough. All are in boards but the margin."""

    margin: float | None
    """An interval of plus or minus this many chips per 100 deals is narrow enough. With none, only the cap settles."""
    cap: int
    provisional: int
    """Until it has played this many it is a newcomer."""


class Contender(NamedTuple):
    """An entry that may be seated."""

    name: str
    boards: int
    rating: float | None = None
    error: float | None = None
    """Half the width of its interval."""
    forgone: int = 0
    """The boards that it was given but was too slow to play. They count as its share, or it would take every table."""

    def after(self, boards: int) -> "Contender":
        """As it may be expected to stand once it has played this many more."""
        total = self.boards + boards
        return self._replace(boards=total, error=self.error and self.error * sqrt(self.boards / max(total, 1)))

    @property
    def likely_error(self) -> float:
        return self.error or _USUAL_ERROR_OF_ONE_BOARD / sqrt(max(self.boards, 1))


class Doubts:
    """How the order stands, by the ratings of the moment."""

    def __init__(self, contenders: Sequence[Contender], terms: Terms) -> None:
        self._terms = terms
        self._doubt = dict.fromkeys((each.name for each in contenders), _MOST_DOUBT)
        self._is_clear = dict.fromkeys(self._doubt, False)
        rated = sorted((each for each in contenders if each.rating is not None), key=lambda each: each.rating or 0)
        for at, each in enumerate(rated):
            near = rated[max(0, at - _NEIGHBOURS) : at] + rated[at + 1 : at + 1 + _NEIGHBOURS]
            gaps = [(abs((each.rating or 0) - (other.rating or 0)), other.likely_error) for other in near]
            # Twice the chance that a pair is in the wrong order. An error is 1.96 standard errors.
            doubt = sum(erfc(1.96 * gap / hypot(error, each.likely_error) / sqrt(2)) for gap, error in gaps)
            self._doubt[each.name] = min(_LEAST_DOUBT + doubt, _MOST_DOUBT)
            self._is_clear[each.name] = bool(gaps) and all(gap > error + each.likely_error for gap, error in gaps)

    def is_new(self, contender: Contender) -> bool:
        return contender.boards + contender.forgone < self._terms.provisional

    def is_settled(self, contender: Contender) -> bool:
        """It has an interval, which is within the margin or clear of its neighbours', or it has reached the cap."""
        margin, cap, provisional = self._terms
        if contender.boards < provisional or contender.error is None:
            return False
        is_sure = margin is not None and (contender.error <= margin or self._is_clear[contender.name])
        return is_sure or contender.boards >= cap

    def need(self, contender: Contender) -> float:
        """What one more board for it is worth. Its own spread is left out, lest a quiet start make it play less."""
        return self._doubt[contender.name] / (contender.boards + contender.forgone + 1) ** 2
