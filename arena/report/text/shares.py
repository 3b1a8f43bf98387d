"""A table that divides a difference in chips into its parts."""

from collections.abc import Sequence
from typing import NamedTuple, TextIO

from arena.report.figures import interval, signed
from arena.report.text.tables import write_table
from arena.report.wording import spelled


class Share(NamedTuple):
    """A Share is one row of the table: a kind of decision, or a part of a kind, and what it is worth."""

    label: str
    is_part: bool
    """A part is indented, and belongs to the nearest row above it that is not a part."""
    times: int
    value: float | None
    low: float | None
    high: float | None
    is_failure: bool = False
    """This says whether the row comes from a bot's faults, and so says nothing of its play."""

    @property
    def is_clear_of_zero(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high

    @staticmethod
    def of(kind: str, part: str, times: int, value: float | None, low: float | None, high: float | None) -> "Share":
        """Return the row for `part` of a kind, or for the whole `kind` if `part` is empty."""
        return Share(spelled(part or kind.capitalize()), bool(part), times, value, low, high, kind == "faults")


def write_shares(headings: tuple[str, str, str], shares: Sequence[Share], form: str, file: TextIO) -> None:
    """Write the rows as a table. `headings` name the columns of the labels, the times and the values."""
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
