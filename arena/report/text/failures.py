"""Naming the bots that failed, in what a comparison, a review or a tuning prints."""

from collections.abc import Mapping

from arena.report.figures import counted


def failures(faults: Mapping[str, int], deals: int) -> str:
    """Put counts of faults into words, such as `mine failed in 3 of 400 deals, and rival in 1`."""
    (first, count), *others = faults.items()
    clauses = [f"{first} failed in {count:,} of {counted(deals, 'deal')}"]
    clauses += [f"{name} in {count:,}" for name, count in others]
    return f"{', '.join(clauses[:-1])}, and {clauses[-1]}" if others else clauses[0]
