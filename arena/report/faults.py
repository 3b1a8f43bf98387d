"""Telling an author what went wrong first."""

import shlex
from collections.abc import Iterator
from textwrap import indent

from arena.report.figures import counted
from arena.text import for_terminal
from arena.tournament.standings import Standings
from arena.tournament.store import Results, log_path


def fault_reports(results: Results, standings: Standings) -> Iterator[str]:
    """One for each entry that had a fault."""
    conduct = results.conduct()
    for row in standings.standings:
        if row.faults and (fault := conduct[row.name].first_fault):
            deals = counted(row.faults, "deal")
            where = f"match {fault.match}, board {fault.board}, rotation {fault.rotation}"
            lines = [f'Bot "{row.name}" was fined in {deals}. In {where} it {fault.summary} ({fault.kind}).']
            if fault.evidence:
                lines.append(indent(fault.evidence.rstrip(), "    "))
            lines.append(f"Its log: {log_path(results.folder, row.name)}")
            deal = f"--match {fault.match} --board {fault.board} --rotation {fault.rotation}"
            lines.append(f"The deal: arena replay {shlex.quote(str(results.folder))} {deal}")
            yield for_terminal("\n".join(lines))
