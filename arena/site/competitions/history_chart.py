"""This module lays out the chart of a version's rating against the number of deals that it has played."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.referee.boards import ROTATIONS
from arena.site.models import RatingPoint, Version

_WIDTH, _HEIGHT = 1000, 100


class Chart(NamedTuple):
    """A chart is what the template needs in order to draw the SVG. Its points are in a box of 1000 by 100."""

    line: str
    """These are the points of the rating's line."""
    band: str
    """These are the corners of the shape that the rating's intervals cover."""
    ticks: list[tuple[str, float]]
    """Each tick is a label, with its distance from the top as a percentage."""
    zero: float
    """This is the distance from the top to a rating of zero."""
    last: tuple[float, float]
    """This is the latest point of the line."""
    deals: int


def current_points(version: Version) -> list[RatingPoint]:
    """Return a version's rating history, oldest first.

    The number of boards that count can fall, as when a rival is disqualified. A point is left out if it has more boards
    than count now, or no fewer than a later point.
    """
    points, most = [], version.figures.boards
    for point in version.history.order_by("-pk"):
        if point.boards <= most:
            points.append(point)
            most = point.boards - 1
    return points[::-1]


def history_chart(points: Sequence[RatingPoint]) -> Chart | None:
    """Lay out the chart of these points, or return None if there are no points."""
    if not points:
        return None
    # The early intervals are very wide and would flatten the rest, so only the later intervals set the scale.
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
