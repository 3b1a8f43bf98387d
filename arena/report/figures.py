"""Figures as people read them."""

from collections.abc import Sequence


def signed(value: float | None) -> str:
    """A rating or a difference. A whole number of chips stays whole."""
    if value is None:
        return "-"
    if isinstance(value, int):
        return f"{value:+,}" if value else "0"
    return f"{value:+,.1f}" if round(value, 1) else "0.0"


def chips_and_fines(chips: int, fines: int) -> str:
    """Chips are always before fines, so the two are shown together."""
    return f"{signed(chips)} (fines {signed(-fines)})" if fines else signed(chips)


def interval(low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return "too few deals"
    # Enough places that the two ends never look the same.
    return " to ".join(_bound(end, places=1 if high - low >= 0.2 else 3) for end in (low, high))


def _bound(value: float, places: int) -> str:
    """One that is clear of zero never looks like zero."""
    while value and not round(value, places):
        places += 1
    return f"{value:+,.{places}f}" if value else f"{0:.{places}f}"


def percent(chance: float | None) -> str:
    """Never a certainty."""
    if chance is None:
        return "-"
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def rank_range(best: int | None, worst: int | None) -> str:
    return str(best or "-") if best == worst else f"{best}-{worst}"


def listed(items: Sequence[object], most: int = 12) -> str:
    """Such as `a, b and c`. Any beyond the first `most` are only counted."""
    *others, last = [*map(str, items[:most]), *([f"{len(items) - most:,} more"] if len(items) > most else [])]
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, one: str, many: str = "") -> str:
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
