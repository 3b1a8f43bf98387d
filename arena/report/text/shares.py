"""A table that divides a difference in chips into its parts."""

from collections.abc import Sequence
from typing import NamedTuple, TextIO

from arena.report.figures import interval, signed
from arena.report.text.tables import write_table
from arena.report.wording import spelled


class Share(NamedTuple):
    """One line of that table."""

    label: str
    is_part: bool
    """Of the last line above it that is not."""
    times: int
    value: float | None
    low: float | None
    high: float | None
    is_failure: bool = False
    """Whether it comes from a bot's faults, and so says nothing of its play."""

    @property
    def is_clear_of_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high

    @staticmethod
    def of(kind: str, part: str, times: int, value: float | None, low: float | None, high: float | None) -> "Share":
        return Share(spelled(part or kind.capitalize()), bool(part), times, value, low, high, kind == "faults")


def write_shares(headings: tuple[str, str, str], shares: Sequence[Share], form: str, file: TextIO) -> None:
    """`headings` are for the labels, the times and the values."""
    label, times, value = headings
    indent = "- " if form == "markdown" else "  "
    rows = [
        {
            label: indent * share.is_part + share.label,
            times: f"{share.times:,}",
            value: signed(share.value),
            "95% interval": "" if share.is_part and share.low is None else interval(share.low, share.high),
        }
        for share in shares
    ]
    write_table(rows, [label], form, file)
