"""Making a league's folder and changing it: adding entries, marks, terms and matches."""

import dataclasses
import sqlite3
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Self

from arena.bots.sources import RESULTS_FILE
from arena.execution.jobs import Outcome
from arena.files import reading, writing
from arena.referee.records import BotStats
from arena.results import league_tables
from arena.results.plan import Entry, LeagueMember, LeaguePlan, entry_names
from arena.results.store import LEAGUE_FORMAT, PLAN_FILE, Results, make_results_folder, write_description


def is_unfinished_creation(folder: Path) -> bool:
    """Return whether the folder holds only what a `LeagueFolder.begin` left when it was killed."""
    names = {path.name for path in folder.glob("*")}
    leftovers = {RESULTS_FILE, f"{RESULTS_FILE}-journal", "logs", f"{PLAN_FILE}.draft"}
    if RESULTS_FILE not in names or not names <= leftovers or any(folder.glob("logs/*")):
        return False
    with closing(sqlite3.connect(folder / RESULTS_FILE)) as database, suppress(sqlite3.OperationalError):
        return not database.execute("SELECT 1 FROM stretches").fetchone()
    return True


class LeagueFolder(Results):
    """A league's open results folder, which other processes may change at the same time.

    Each change is one transaction. `plan` is the league as it stood at this object's last change or `reload`.
    """

    plan: LeaguePlan

    _version = 0

    @classmethod
    def begin(cls, folder: Path, plan: LeaguePlan) -> Self:
        """Make the folder of a new league, and return it open. It is not locked, since only playing needs the lock."""
        make_results_folder(folder)
        with writing(folder), closing(sqlite3.connect(folder / RESULTS_FILE)) as database:
            fixed = league_tables.create(database, plan)
        write_description(folder, {"format": LEAGUE_FORMAT, **fixed})
        return cls(folder)

    def _read_plan(self) -> LeaguePlan:
        with reading(self.folder):
            return league_tables.read(self._database, self._description)

    def reload(self) -> bool:
        """Take in what other processes have changed, and return whether there was anything."""
        (version,) = self._database.execute("PRAGMA data_version").fetchone()
        if version == self._version:
            return False
        self.plan, self._version = self._read_plan(), version
        return True

    def enter(self, bot: Entry) -> tuple[str, bool]:
        """Add a bot to the league, and return its entry's name and whether the entry is new.

        A bot with the name, files and parameters of an earlier entry brings that entry back into play. Any other bot
        becomes the next version of its name.
        """
        with self.transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            plan = self._read_plan()
            known = {(member.family, each.digest, each.parameters): each for each, member in plan.league_entrants}
            if entry := known.get((bot.name, bot.digest, bot.parameters)):
                database.execute(
                    "UPDATE entries SET mark = NULL, reason = '', strikes = 0 WHERE name = ?", (entry.name,)
                )
                name = entry.name
            else:
                name = entry_names([*(each.name for each in plan.entries), bot.name])[-1]
                version, member = dataclasses.replace(bot, name=name), LeagueMember(bot.name, time.time())
                league_tables.insert_entry(database, len(plan.entries), version, member)
        self.plan = self._read_plan()
        return name, not entry

    def mark(self, name: str, mark: str, reason: str = "") -> None:
        """Take an entry out of play, as retired or benched. A filler cannot be marked."""
        with self.transaction() as database:
            database.execute(
                "UPDATE entries SET mark = ?, reason = ? WHERE name = ? AND NOT is_filler", (mark, reason, name)
            )
        self.plan = self._read_plan()

    def set_terms(self, margin: float | None, cap: int | None) -> None:
        """Change the margin, the cap or both, leaving alone whichever is None. The cap is in boards."""
        with self.transaction() as database:
            database.execute("UPDATE terms SET margin = coalesce(?, margin), cap = coalesce(?, cap)", (margin, cap))
        self.plan = self._read_plan()

    def add_matches(self, outcome: Outcome, tables: Mapping[int, Sequence[str]], failing: Collection[str]) -> None:
        """Store a played block, unless it is already stored.

        The block's matches come numbered by their draws, and are given the league's next match numbers. `tables` has
        the names of the entries for each draw, and `failing` the names of those that earn a strike.
        """
        self.plan = plan = self._read_plan()
        if not outcome.chunks or outcome.chunks[0].match in plan.draws:
            return
        numbers = {chunk.match: number for number, chunk in enumerate(outcome.chunks, len(plan.matches))}
        indices = {entry.name: index for index, entry in enumerate(plan.entries)}
        matches = [
            (numbers[chunk.match], chunk.match, chunk.boards, *(indices[name] for name in tables[chunk.match]))
            for chunk in outcome.chunks
        ]
        stats = {name: _renumbered(each, numbers) for name, each in outcome.stats.items()}
        # An entry that failed gains a strike, and any other entry of the block loses all its strikes.
        strikes = [(name in failing, name) for name in {name for draw in numbers for name in tables[draw]}]
        with self.transaction() as database:
            database.executemany("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?)", matches)
            database.executemany("UPDATE entries SET strikes = (strikes + 1) * ? WHERE name = ?", strikes)
            self._insert_block([chunk._replace(match=numbers[chunk.match]) for chunk in outcome.chunks], stats)
        self.plan = self._read_plan()
        self._append_logs(outcome.logs)


def _renumbered(stats: BotStats, numbers: Mapping[int, int]) -> BotStats:
    fault = stats.first_fault
    return dataclasses.replace(stats, first_fault=fault and fault._replace(match=numbers[fault.match]))
