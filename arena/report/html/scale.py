"""The axis of an interval plot."""

from collections.abc import Iterable
from math import ceil, floor, log10
from typing import Self

_MOST_STEPS = 6
_MARGIN = 0.06
"""This share of the range is added at each end, so that neither a dot nor a tick's label is cut off."""


class Scale:
    """A Scale places values along a plot's axis, and chooses round numbers for the axis's `ticks`."""

    def __init__(self, values: Iterable[float | None], has_zero: bool = True) -> None:
        """Span all the values that are not None, and zero too if `has_zero`."""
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
        """Return a scale that spans these attributes of all the rows."""
        return cls(getattr(row, attribute) for row in rows for attribute in attributes)

    def at(self, value: float) -> str:
        """Return a value's distance from the left, as a percentage.

        As an SVG length, a percentage lets a plot stretch without distorting its dots and labels.
        """
        return f"{100 * (value - self._start) / self._length:.1f}%"

    def down(self, value: float) -> str:
        """Return a value's distance from the top of an upright axis, as a percentage."""
        return f"{100 - 100 * (value - self._start) / self._length:.1f}%"

    def between(self, low: float, high: float) -> str:
        """Return the distance between two values, as a percentage."""
        return f"{100 * (high - low) / self._length:.1f}%"

    @staticmethod
    def label(tick: float) -> str:
        return f"{tick:+,g}" if tick else "0"
