"""What `arena compare` prints."""

from dataclasses import asdict
from typing import TextIO

from arena.report.figures import counted, interval, signed
from arena.report.text.shares import Share, write_shares
from arena.report.text.tables import write_csv, write_json, write_lines, write_table
from arena.results.comparison import Comparison

_PARTINGS_PER_KIND = 3


def headline(comparison: Comparison) -> str:
    new, old = comparison.new, comparison.old
    return {
        "better": f"{new} is better than {old}.",
        "worse": f"{new} is worse than {old}.",
        "equal": f"{new} and {old} are equal, within {comparison.margin:g} chips per 100 deals.",
        "undecided": f"It is undecided whether {new} is better than {old}.",
    }[comparison.verdict]


def findings(comparison: Comparison) -> list[str]:
    lines = [
        f"Difference: {signed(comparison.difference)} chips per 100 deals. "
        f"95% interval: {interval(comparison.low, comparison.high)}.",
        f"Each played {counted(comparison.deals, 'deal')} against {', '.join(comparison.opponents)}. "
        f"They scored differently in {comparison.deals_differing:,}.",
    ]
    if comparison.verdict == "undecided":
        is_capped = comparison.deals == comparison.cap
        lines.append("That is the cap; raise --deals or --margin." if is_capped else "The run is not complete.")
    if comparison.unrated:
        lines.append(f"UNRATED: {comparison.unrated}.")
    return lines


def parting_shares(comparison: Comparison) -> list[Share]:
    """Each kind, followed by the ways of parting in it that matter most."""
    shares = []
    for kind in comparison.kinds:
        ways = [each for each in comparison.partings if each.kind == kind.kind][:_PARTINGS_PER_KIND]
        shares += [
            Share.of(each.kind, each.how, each.deals, each.difference, each.low, each.high) for each in (kind, *ways)
        ]
    return shares


def write_comparison(comparison: Comparison, form: str, file: TextIO) -> None:
    if form == "json":
        write_json(asdict(comparison), file)
    elif form == "csv":
        write_csv([{key: value for key, value in asdict(comparison).items() if type(value) not in (list, tuple)}], file)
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
