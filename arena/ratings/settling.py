"""Deciding whose place in a league is least sure, and when a place is sure enough."""

from collections.abc import Sequence
from math import erfc, hypot, inf, sqrt
from typing import NamedTuple

from arena.ratings.noise import Noise

_NEIGHBOURS = 6
"""An entry is compared with this many on each side. Further ones are seldom in doubt, and would slow a large field."""
_LEAST_DOUBT, _MOST_DOUBT = 0.15, 1.0
_HALF_CLOSE = 2 / 3
"""The `closeness` of two entries falls to a half when their ratings are this many levels apart."""
_LEAST_COMPANY = 0.005
"""This is the least that `_company` returns.

An entry's boards grow with the square root of its doubt, so an entry far from all others plays about 7% of the usual.
"""
_USUAL_ERROR_OF_ONE_BOARD = 147
"""This is half an interval's width after one board, in chips per 100 deals. It falls with the root of the boards."""


class SettlingTerms(NamedTuple):
    """The terms on which an entry has played enough, and so is settled."""

    margin: float | None
    """An interval of plus or minus this many chips per 100 deals is narrow enough. A ladder has no margin."""
    cap: int
    """An entry that has played this many boards is settled, whatever its interval."""
    provisional: int
    """No interval settles an entry that has played fewer boards than this."""


class Contender(NamedTuple):
    """A contender is an entry that may be given more matches, with its record so far."""

    name: str
    boards: int
    rating: float | None = None
    error: float | None = None
    """The error is half the width of the rating's interval."""
    forgone: int = 0
    """The entry was too slow to play this many boards. `need` counts them as played, or it would take every table."""

    def after(self, boards: int) -> "Contender":
        """Return the contender as it may be expected to stand once it has played this many more boards."""
        total = self.boards + boards
        return self._replace(boards=total, error=self.error and self.error * sqrt(self.boards / max(total, 1)))

    @property
    def likely_error(self) -> float:
        """The error, or else the usual error for this many boards if the entry has no interval yet."""
        return self.error or _USUAL_ERROR_OF_ONE_BOARD / sqrt(max(self.boards, 1))


class Uncertainty:
    """The uncertainty of a league's order: how far each entry's place is in doubt, by the ratings of the moment.

    An entry's doubt grows with the chance that it and its neighbours are in the wrong order, and shrinks if no good
    table can be made for it. An entry with no rating has the most doubt.
    """

    def __init__(self, contenders: Sequence[Contender], terms: SettlingTerms, noise: Noise) -> None:
        self.terms, self._noise = terms, noise
        self._doubt = dict.fromkeys((each.name for each in contenders), _MOST_DOUBT)
        self._clearance = dict.fromkeys(self._doubt, -inf)
        """This is the gap from each entry's interval to the nearest other interval. It is negative if they overlap."""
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
        """Return how much two entries whose ratings are this far apart learn from each other, from 0 to 1."""
        return 1 / (1 + (gap / (_HALF_CLOSE * self._noise.level)) ** 4)

    def _company(self, gaps: Sequence[float]) -> float:
        """Return how good a table can be made for an entry, from 0 to 1. `gaps` are its neighbours' leads over it.

        The entry needs one close rival, and must not need to borrow opponents from a far better level.
        """
        nearest = sorted(gaps, key=abs)[:3] or [0]
        return max(self.closeness(max(abs(nearest[0]), *nearest)), _LEAST_COMPANY)

    def is_settled(self, contender: Contender) -> bool:
        """Return whether an entry has reached the cap, or is no longer provisional and has a good enough interval.

        An interval is good enough if it is within the margin, or clear of all others. With no margin, it must be a
        whole level clear of the nearest other interval.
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
        """Return what one more board for an entry is worth.

        The doubt is weighed against the entry's boards and not against its measured spread. Otherwise an entry whose
        first results happened to vary little would play less.
        """
        return self._doubt[contender.name] / (contender.boards + contender.forgone + 1) ** 2
