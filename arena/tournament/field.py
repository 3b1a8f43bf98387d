"""Some bots and the terms on which they play: a plain value, which any machine can make ready."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arena.bots.runtime import News
from arena.bots.snapshot import Snapshot
from arena.bots.workshop import BadBuild, Workshop
from arena.errors import InputError
from arena.referee.session import Conditions
from arena.referee.trial import try_starting
from arena.sandbox.base import Program
from arena.sandbox.choice import choose_sandbox, choose_strict_sandbox
from arena.sandbox.output import Output
from arena.tournament.plan import Entry, Plan
from arena.tournament.settings import Settings


class Ready(NamedTuple):
    programs: Mapping[str, Program]
    conditions: Conditions

    def try_starting(self) -> None:
        """Raises `BadStart`. A bot that is entered twice is tried once."""
        distinct = {(program.folder, program.address): name for name, program in reversed([*self.programs.items()])}
        try_starting(
            {name: self.programs[name] for name in self.programs if name in distinct.values()}, self.conditions
        )

    def refuse_exposed(self, folder: Path) -> None:
        if any(self.conditions.sandbox.exposes(folder, program) for program in self.programs.values()):
            raise InputError(f"bots can read {folder}, so results cannot go there; name another folder with --out")


@dataclass(frozen=True)
class Field:
    bots: Mapping[str, Snapshot | str]
    """By the entries' names. In place of a snapshot, an attached bot has its address."""
    settings: Settings
    sandbox: str = "auto"
    build_network: bool = False
    shows_output: bool = False
    is_strict: bool = False
    """Whether the bots are strangers', for which only limits that the kernel enforces will do."""
    kept_mb: int | None = None
    """What a build may leave, if that is less than its limit."""

    @property
    def snapshots(self) -> dict[str, Snapshot]:
        return {name: bot for name, bot in self.bots.items() if isinstance(bot, Snapshot)}

    @property
    def has_attached_bot(self) -> bool:
        return len(self.snapshots) < len(self.bots)

    def only(self, names: Iterable[str]) -> "Field":
        return dataclasses.replace(self, bots={name: self.bots[name] for name in sorted(names)})

    def make_ready(self, news: News = lambda title, line: None, output: Output | None = None) -> Ready:
        """Choose the sandbox, and fetch and build whatever this machine lacks. `output` takes what builds print."""
        rules, limits, packages = self.settings
        wanted, snapshots = self.sandbox, self.snapshots
        if wanted == "auto" and any(bot.manifest.runtime == "docker" for bot in snapshots.values()):
            wanted = "docker"
        if self.is_strict:
            sandbox = choose_strict_sandbox(wanted)
        else:
            sandbox, why_none = choose_sandbox(wanted, [name for name, bot in snapshots.items() if not bot.is_bundled])
            if why_none:
                news(f"No sandbox works here ({why_none}), so the bundled bots run as plain processes", "")
        workshop = Workshop(sandbox, limits, self.build_network, news, packages, self.kept_mb, self.is_strict)
        programs = {}
        for name, bot in self.bots.items():
            try:
                programs[name] = (
                    Program((), Path(), address=bot) if isinstance(bot, str) else workshop.program(bot, output)
                )
            except BadBuild as error:
                error.entry = name
                raise
        return Ready(programs, Conditions(rules, limits, sandbox, self.shows_output))

    def plan(
        self, seed: str, matches: Sequence[tuple[int, ...]], boards_per_match: int, margin: float | None = None
    ) -> Plan:
        entries = (
            Entry(name, bot, "") if isinstance(bot, str) else Entry(name, bot.source, bot.digest)
            for name, bot in self.bots.items()
        )
        return Plan.of(self.settings, entries, matches, boards_per_match, seed, self.sandbox, margin)
