"""Telling an author what went wrong first."""

from collections.abc import Iterator
from textwrap import indent

from arena.text import for_terminal
from arena.tournament.standings import Standings
from arena.tournament.store import Results


def fault_reports(results: Results, standings: Standings) -> Iterator[str]:
    """One for each entry that had a fault."""
    conduct = results.conduct()
    for row in standings.standings:
        if fault := conduct[row.name].first_fault:
            deals = "1 deal" if row.faults == 1 else f"{row.faults:,} deals"
            where = f"match {fault.match}, board {fault.board}, rotation {fault.rotation}"
            lines = [f'Bot "{row.name}" was fined in {deals}. In {where} it {fault.summary} ({fault.kind}).']
            if fault.evidence:
                lines.append(indent(fault.evidence.rstrip(), "    "))
            lines.append(f"Its log: {results.log_path(row.name)}")
            yield for_terminal("\n".join(lines))
