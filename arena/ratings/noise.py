"""How much the results of sound bots vary by luck. The fit measures each bot's wildness against this noise.

The noise follows from the rules alone, and not from the field, so no number of wild entries can make wildness look
usual.
"""

from math import sqrt
from typing import Any, NamedTuple

from arena.rules import STANDARD, Contract, Rules

_SHARES_OF_DEALS = {Contract.PROP_AND_COP: 0.4, Contract.SOLO: 0.4, Contract.MISERE: 0.03, Contract.ABUNDANCE: 0.02}
_OF_ONE_BOARD = 60
"""This is the standard deviation of a bot's lead on one board, in chips per 100 deals under the standard rules."""
_OF_ONE_TABLE = 2.5
"""This is the standard deviation of how well three opponents suit a bot, which no number of boards evens out."""
_LEVEL = 30


class Noise(NamedTuple):
    """Noise is the size of luck under one set of rules."""

    scale: float
    """The scale is the chips that turn on a usual deal, as a multiple of those under the standard rules."""
    swing: float
    """The swing is the chips that a bidder gains by making a solo in place of losing it."""

    @staticmethod
    def of(rules: Rules) -> "Noise":
        return Noise(_usual_stake(rules) / _usual_stake(STANDARD), 6 * rules.values[Contract.SOLO])

    @property
    def level(self) -> float:
        """The width of a level of play, in chips per 100 deals. Bots whose ratings are closer are of one level."""
        return _LEVEL * self.scale

    def variance(self, boards: Any) -> Any:
        """Return the variance of a sound bot's lead over the others, in a match of this many boards."""
        return self.scale**2 * (_OF_ONE_BOARD**2 / boards + _OF_ONE_TABLE**2)


def _usual_stake(rules: Rules) -> float:
    """Return the size of a bidder's chips, as a root sum of squares over contracts that end near their targets."""
    squares = (
        share * ((1 if contract is Contract.PROP_AND_COP else 3) * rules.payment(contract, contract.target + over)) ** 2
        for contract, share in _SHARES_OF_DEALS.items()
        for over in (-1, 0, 1, 2)
    )
    return sqrt(sum(squares))
