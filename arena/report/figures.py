"""Figures as people read them."""

from collections.abc import Sequence


def signed(value: float | None) -> str:
    """Write a rating or a difference with its sign. An int stays whole, a float gets one decimal, and None is `-`."""
    if value is None:
        return "-"
    if isinstance(value, int):
        return f"{value:+,}" if value else "0"
    return f"{value:+,.1f}" if round(value, 1) else "0.0"


def chips_and_fines(chips: int, fines: int) -> str:
    """Write chips, and any fines beside them, since a figure of chips is always before fines."""
    return f"{signed(chips)} (fines {signed(-fines)})" if fines else signed(chips)


def interval(low: float | None, high: float | None) -> str:
    """Write an interval, such as `-1.2 to +3.4`."""
    if low is None or high is None:
        return "too few deals"
    # A narrow interval gets more decimals, so that its two ends do not look the same.
    return " to ".join(_bound(end, places=1 if high - low >= 0.2 else 3) for end in (low, high))


def _bound(value: float, places: int) -> str:
    """Write one end of an interval, with more decimals if it would otherwise look like zero and is not."""
    while value and not round(value, places):
        places += 1
    return f"{value:+,.{places}f}" if value else f"{0:.{places}f}"


def percent(chance: float | None) -> str:
    """Write a chance as a percentage, but never as 0% or 100%, which would claim certainty."""
    if chance is None:
        return "-"
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def rank_range(best: int | None, worst: int | None) -> str:
    """Write the ranks that an entry may hold, such as `2-4`."""
    return str(best or "-") if best == worst else f"{best}-{worst}"


def listed(items: Sequence[object], most: int = 12) -> str:
    """Write a list such as `a, b and c`. Any items beyond the first `most` are only counted."""
    *others, last = [*map(str, items[:most]), *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun, such as `1 deal` or `2 deals`. Give `many` if the plural is irregular."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
