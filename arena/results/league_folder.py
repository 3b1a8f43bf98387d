"""Writing to a league's folder."""

import dataclasses
import time
from collections.abc import Collection, Mapping, Sequence

from arena.execution.jobs import Outcome
from arena.files import writing
from arena.referee.records import BotStats
from arena.results.league_tables import insert_entry
from arena.results.plan import Entry, LeagueMember, LeaguePlan, entry_names
from arena.results.store import Results


class LeagueFolder(Results):
    """Each change is one transaction. `plan` is as it was at the last change, or the last `reload`."""

    plan: LeaguePlan

    _version = 0

    def reload(self) -> bool:
        """Take in what other processes have changed. Returns whether there was anything."""
        (version,) = self._database.execute("PRAGMA data_version").fetchone()
        if version == self._version:
            return False
        self.plan, self._version = self._league_plan(), version
        return True

    def enter(self, bot: Entry) -> tuple[str, bool]:
        """Add the next version of its name, or bring back the one with these files. Says which, and if it is new."""
        with writing(self.folder), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            plan = self._league_plan()
            wanted = bot.name, bot.digest, bot.parameters
            known = (each for each, member in plan.entrants if (member.family, each.digest, each.parameters) == wanted)
            if entry := next(known, None):
                self._database.execute(
                    "UPDATE entries SET mark = NULL, reason = '', strikes = 0 WHERE name = ?", (entry.name,)
                )
                name = entry.name
            else:
                name = entry_names([*(each.name for each in plan.entries), bot.name])[-1]
                version, member = dataclasses.replace(bot, name=name), LeagueMember(bot.name, time.time())
                insert_entry(self._database, len(plan.entries), version, member)
        self.plan = self._league_plan()
        return name, not entry

    def mark(self, name: str, mark: str, reason: str = "") -> None:
        with writing(self.folder), self._database:
            self._database.execute(
                "UPDATE entries SET mark = ?, reason = ? WHERE name = ? AND NOT is_filler", (mark, reason, name)
            )
        self.plan = self._league_plan()

    def set_terms(self, margin: float | None, cap: int | None) -> None:
        """Those that are not None. The cap is in boards."""
        with writing(self.folder), self._database:
            self._database.execute(
                "UPDATE terms SET margin = coalesce(?, margin), cap = coalesce(?, cap)", (margin, cap)
            )
        self.plan = self._league_plan()

    def add_matches(self, outcome: Outcome, tables: Mapping[int, Sequence[str]], failing: Collection[str]) -> None:
        """Store a block, unless it is stored. Its matches come numbered by their draws, and get the next numbers."""
        self.plan = plan = self._league_plan()
        if not outcome.chunks or outcome.chunks[0].match in plan.draws:
            return
        numbers = {chunk.match: number for number, chunk in enumerate(outcome.chunks, len(plan.matches))}
        indices = {entry.name: index for index, entry in enumerate(plan.entries)}
        matches = [
            (numbers[chunk.match], chunk.match, chunk.boards, *(indices[name] for name in tables[chunk.match]))
            for chunk in outcome.chunks
        ]
        stats = {name: _renumbered(each, numbers) for name, each in outcome.stats.items()}
        strikes = [(name in failing, name) for name in {name for draw in numbers for name in tables[draw]}]
        with writing(self.folder), self._database:
            self._database.executemany("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)", matches)
            self._database.executemany("UPDATE entries SET strikes = (strikes + 1) * ? WHERE name = ?", strikes)
            self._insert_block([chunk._replace(match=numbers[chunk.match]) for chunk in outcome.chunks], stats)
        self.plan = self._league_plan()
        self._append_logs(outcome.logs)


def _renumbered(stats: BotStats, numbers: Mapping[int, int]) -> BotStats:
    fault = stats.first_fault
    return dataclasses.replace(stats, first_fault=fault and fault._replace(match=numbers[fault.match]))
