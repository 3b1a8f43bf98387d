"""The axis of an interval plot."""

from collections.abc import Iterable
from math import ceil, floor, log10
from typing import Self

_MOST_STEPS = 6
_MARGIN = 0.06
"""Of the range, at each end, so that neither a dot nor a tick's label is cut off."""


class Scale:
    """Where values lie along a plot's axis."""

    def __init__(self, values: Iterable[float | None], has_zero: bool = True) -> None:
        """Spans every value that is known."""
        known = [value for value in (0.0 if has_zero else None, *values) if value is not None]
        low, high = min(known), max(known)
        if has_zero and high - low < 1:
            low, high = low - 0.5, high + 0.5
        span = high - low
        unit = 10.0 ** floor(log10(span / _MOST_STEPS))
        step = next(unit * factor for factor in (1, 2, 5, 10, 20) if span <= unit * factor * _MOST_STEPS)
        self.ticks = [step * count for count in range(ceil(low / step), floor(high / step) + 1)]
        self._start, self._length = low - _MARGIN * span, (1 + 2 * _MARGIN) * span

    @classmethod
    def of(cls, rows: Iterable[object], *attributes: str) -> Self:
        return cls(getattr(row, attribute) for row in rows for attribute in attributes)

    def at(self, value: float) -> str:
        """As an SVG length, which lets a plot stretch without distorting its dots and labels."""
        return f"{100 * (value - self._start) / self._length:.1f}%"

    def down(self, value: float) -> str:
        """The same for an upright axis, on which lengths are from the top."""
        return f"{100 - 100 * (value - self._start) / self._length:.1f}%"

    def between(self, low: float, high: float) -> str:
        return f"{100 * (high - low) / self._length:.1f}%"

    @staticmethod
    def label(tick: float) -> str:
        return f"{tick:+,g}" if tick else "0"
