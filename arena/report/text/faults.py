"""Telling an author where each bot first went wrong in a run."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from arena.report.figures import counted
from arena.results.store import Results, log_path
from arena.results.table import Standings
from arena.system import system
from arena.text import for_terminal


def fault_reports(folder: Path, standings: Standings) -> Iterator[str]:
    """Yield a report for each entry that had a fault: its first fault, its log, and the command to see the deal."""
    with Results(folder) as results:
        stats = results.stats()
    faults = Counter[str]()
    for table in standings.stages or [standings]:
        faults.update({row.name: row.faults for row in table.standings})
    for row in standings.standings:
        if faults[row.name] and (fault := stats[row.name].first_fault):
            deals = counted(faults[row.name], "deal")
            where = f"match {fault.match}, board {fault.board}, rotation {fault.rotation}"
            lines = [f'Bot "{row.name}" was fined in {deals}. In {where} it {fault.summary} ({fault.kind}).']
            if fault.evidence:
                lines.append(indent(fault.evidence.rstrip(), "    "))
            lines.append(f"Its log: {log_path(folder, row.name)}")
            deal = f"--match {fault.match} --board {fault.board} --rotation {fault.rotation}"
            lines.append(f"The deal: arena replay {system.command_line(folder)} {deal}")
            yield for_terminal("\n".join(lines))
