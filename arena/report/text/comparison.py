"""What `arena compare` prints."""

from dataclasses import asdict
from math import ceil
from typing import TextIO

from arena.report.figures import counted, interval, signed
from arena.report.text.failures import failures
from arena.report.text.shares import Share, write_shares
from arena.report.text.tables import write_csv, write_json, write_lines, write_table
from arena.results.comparison import Comparison

_PARTINGS_PER_KIND = 3


def headline(comparison: Comparison) -> str:
    """Give the verdict in a sentence. If any bot failed, the sentence is only of the scores, and names the failure."""
    new, old = comparison.new, comparison.old
    margin = f"within {comparison.margin:g} chips per 100 deals"
    if comparison.faults:
        scores = {
            "better": f"{new} scores more than {old}",
            "worse": f"{new} scores less than {old}",
            "equal": f"{new} and {old} score the same, {margin}",
            "undecided": f"it is undecided whether {new} scores more than {old}",
        }[comparison.verdict]
        return f"{failures(comparison.faults, comparison.deals)}. Counting fines, {scores}."
    return {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "equal": f"{new} and {old} are equal, {margin}.",
        "undecided": f"It is undecided whether {new} is better than {old}.",
    }[comparison.verdict]


def findings(comparison: Comparison) -> list[str]:
    """Return the sentences under the headline: the difference, the deals that it rests on, and any warnings."""
    lines = [
        f"Difference: {signed(comparison.difference)} chips per 100 deals. "
        f"95% interval: {interval(comparison.low, comparison.high)}.",
        f"Each played {counted(comparison.deals, 'deal')} against {', '.join(comparison.opponents)}. "
        f"They scored differently in {comparison.deals_differing:,}.",
    ]
    if not comparison.is_complete:
        lines.append("The run is not complete.")
    elif comparison.within:
        lines.append(_precision(comparison, comparison.within))
    elif comparison.verdict == "undecided":
        lines.append("That is the cap; raise --deals or --margin.")
    if failing := comparison.mostly_failing:
        lines.append(f"This says little about how the bots play. Mend {', '.join(failing)}, and compare again.")
    if comparison.unrated:
        lines.append(f"UNRATED: {comparison.unrated}.")
    return lines


def _precision(comparison: Comparison, within: float) -> str:
    """Say whether a finished comparison reached the precision that was asked for, and if not, what would."""
    reach = comparison.reach or 0
    if comparison.deals < comparison.cap or reach <= within:
        more = " A verdict would need a smaller --within." if comparison.verdict == "undecided" else ""
        return f"The difference is known to within ±{within:g}, as asked.{more}"
    # The figure is rounded up, so that it never looks like the figure that was asked for.
    shown = ceil(10 * reach) / 10
    return f"The cap came first: the difference is known to within ±{shown:,.1f}, and not ±{within:g}. Raise --deals."


def parting_shares(comparison: Comparison) -> list[Share]:
    """Return the rows that say where the two bots first chose differently in a deal, and what that was worth.

    The row for each kind of decision is followed by rows for the differences of that kind that matter most.
    """
    shares = []
    for kind in comparison.kinds:
        ways = [each for each in comparison.partings if each.kind == kind.kind][:_PARTINGS_PER_KIND]
        shares += [
            Share.of(each.kind, each.how, each.deals, each.difference, each.low, each.high) for each in (kind, *ways)
        ]
    return shares


def write_comparison(comparison: Comparison, form: str, file: TextIO) -> None:
    """Write a comparison. As CSV, it is one row, without the tables."""
    if form == "json":
        write_json(asdict(comparison), file)
    elif form == "csv":
        row = {key: value for key, value in asdict(comparison).items() if type(value) not in (list, tuple)}
        write_csv([row | {"faults": sum(comparison.faults.values())}], file)
    else:
        write_lines([headline(comparison)], form, file, "bold")
        write_lines(findings(comparison), form, file)
        if shares := parting_shares(comparison):
            write_lines(["", "Where they first part, and what that is worth:", ""], form, file)
            write_shares(("The new bot", "Deals", "Difference"), shares, form, file)
        rows = [
            {"Board": str(each.board), "Seat": each.seat, "New": each.new, "Old": each.old}
            | {"Difference": signed(each.difference)}
            for each in comparison.differed_most
        ]
        if rows:
            write_lines(["", "Where they differed most:", ""], form, file)
            write_table(rows, ["Seat", "New", "Old"], form, file)
