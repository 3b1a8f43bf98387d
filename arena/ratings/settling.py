"""Whose place in a league is least sure, and when it is sure enough."""

from collections.abc import Sequence
from math import erfc, hypot, inf, sqrt
from typing import NamedTuple

from arena.ratings.noise import Noise

_NEIGHBOURS = 6
"""On each side. Those further away are seldom in doubt, and would make a large field slow."""
_LEAST_DOUBT, _MOST_DOUBT = 0.15, 1.0
_HALF_CLOSE = 2 / 3
"""The gap, in levels, at which two entries are half as close as equal ones."""
_LEAST_COMPANY = 0.005
"""An entry that is far from all others gets about the square root of this, as a share of the usual boards."""
_USUAL_ERROR_OF_ONE_BOARD = 147
"""The half-width of an interval, in chips per 100 deals, which falls with the square root of the boards."""


class SettlingTerms(NamedTuple):
    """When an entry has played enough. All are in boards but the margin."""

    margin: float | None
    """An interval of plus or minus this many chips per 100 deals is narrow enough. A ladder has none."""
    cap: int
    provisional: int
    """No interval settles an entry that has played fewer than this."""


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


class Uncertainty:
    """How the order stands, by the ratings of the moment."""

    def __init__(self, contenders: Sequence[Contender], terms: SettlingTerms, noise: Noise) -> None:
        self.terms, self._noise = terms, noise
        self._doubt = dict.fromkeys((each.name for each in contenders), _MOST_DOUBT)
        self._clearance = dict.fromkeys(self._doubt, -inf)
        """From each entry's interval to the nearest other one. It is below zero if they overlap."""
        rated = sorted((each for each in contenders if each.rating is not None), key=lambda each: each.rating or 0)
        for at, each in enumerate(rated):
            near = rated[max(0, at - _NEIGHBOURS) : at] + rated[at + 1 : at + 1 + _NEIGHBOURS]
            gaps = [(abs((each.rating or 0) - (other.rating or 0)), other.likely_error) for other in near]
            # Twice the chance that a pair is in the wrong order. An error is 1.96 standard errors.
            doubt = sum(erfc(1.96 * gap / hypot(error, each.likely_error) / sqrt(2)) for gap, error in gaps)
            company = self._company([(other.rating or 0) - (each.rating or 0) for other in near])
            self._doubt[each.name] = min(_LEAST_DOUBT + doubt, _MOST_DOUBT) * company
            self._clearance[each.name] = min((gap - error for gap, error in gaps), default=inf) - each.likely_error

    def closeness(self, gap: float) -> float:
        """How much two entries whose ratings are this far apart learn from each other, from 0 to 1."""
        return 1 / (1 + (gap / (_HALF_CLOSE * self._noise.level)) ** 4)

    def _company(self, gaps: Sequence[float]) -> float:
        """How well a table can be made for an entry, from 0 to 1. `gaps` are its neighbours' leads over it.

        It needs one close rival, and must not need to borrow seats from a far better level.
        """
        nearest = sorted(gaps, key=abs)[:3] or [0]
        return max(self.closeness(max(abs(nearest[0]), *nearest)), _LEAST_COMPANY)

    def is_settled(self, contender: Contender) -> bool:
        """Whether it has reached the cap, or is no longer provisional and has an interval that is good enough.

        An interval is good enough if it is within the margin, or clear of all others. With no margin, it must be a
        whole level clear of another entry's.
        """
        margin, cap, provisional = self.terms
        if contender.boards >= cap:
            return True
        if contender.boards < provisional or contender.error is None:
            return False
        clearance = self._clearance[contender.name]
        if margin is None:
            return self._noise.level < clearance < inf
        return contender.error <= margin or clearance > 0

    def need(self, contender: Contender) -> float:
        """What one more board for it is worth. Its own spread is left out, lest a quiet start make it play less."""
        return self._doubt[contender.name] / (contender.boards + contender.forgone + 1) ** 2
