"""The drawing of a version's rating as its deals mount up."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.referee.boards import ROTATIONS
from arena.site.models import RatingPoint, Version

_WIDTH, _HEIGHT = 1000, 100


class Chart(NamedTuple):
    """Points are in a box of 1000 by 100, and labels at percentages."""

    line: str
    band: str
    ticks: list[tuple[str, float]]
    zero: float
    last: tuple[float, float]
    deals: int


def current_points(version: Version) -> list[RatingPoint]:
    """Oldest first, without those that had more deals than now count, as after a rival is disqualified."""
    points, most = [], version.figures.boards
    for point in version.history.order_by("-pk"):
        if point.boards <= most:
            points.append(point)
            most = point.boards - 1
    return points[::-1]


def history_chart(points: Sequence[RatingPoint]) -> Chart | None:
    if not points:
        return None
    # The first intervals are very wide, and would flatten all the rest.
    ends = [end for point in points[len(points) // 2 :] for end in (point.low, point.high) if end is not None]
    values = [0, *ends, *(point.rating for point in points)]
    margin = max(1, (max(values) - min(values)) / 8)
    low, high = min(values) - margin, max(values) + margin

    def at(boards: int, value: float) -> tuple[float, float]:
        height = _HEIGHT * (high - min(max(value, low), high)) / (high - low)
        return round(_WIDTH * boards / points[-1].boards, 1), round(height, 2)

    def path(corners: list[tuple[float, float]]) -> str:
        return " ".join(f"{x},{y}" for x, y in corners)

    tops = [at(point.boards, point.high) for point in points if point.high is not None]
    bottoms = [at(point.boards, point.low) for point in points if point.low is not None]
    line = [at(point.boards, point.rating) for point in points]
    marks = {0, *(round(end) for end in (min(values), max(values)) if abs(end) > margin)}
    ticks = [(f"{mark:+}" if mark else "0", at(0, mark)[1]) for mark in sorted(marks)]
    return Chart(path(line), path(tops + bottoms[::-1]), ticks, at(0, 0)[1], line[-1], points[-1].boards * ROTATIONS)
