"""The entries of a run, made ready to play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.bots.snapshot import Snapshot
from arena.bots.workshop import Workshop
from arena.errors import InputError
from arena.referee.session import Conditions
from arena.referee.trial import try_starting
from arena.sandbox.base import Program
from arena.tournament.plan import Entry, Plan


@dataclass(frozen=True)
class Field:
    entries: tuple[Entry, ...]
    programs: Mapping[str, Program]
    conditions: Conditions

    @staticmethod
    def assemble(bots: Mapping[str, Snapshot | str], workshop: Workshop, conditions: Conditions) -> "Field":
        """Build each bot and make sure that it starts. In place of a snapshot, a bot may have an address."""
        entries, programs = [], {}
        distinct: dict[str, str] = {}
        for name, bot in bots.items():
            if isinstance(bot, str):
                entries.append(Entry(name, bot, ""))
                programs[name] = Program((), Path(), address=bot)
            else:
                entries.append(Entry(name, bot.source, bot.digest))
                programs[name] = workshop.program(bot)
            distinct.setdefault(entries[-1].digest or entries[-1].source, name)
        try_starting({name: programs[name] for name in distinct.values()}, conditions)
        return Field(tuple(entries), programs, conditions)

    @property
    def has_attached_bot(self) -> bool:
        return any(program.address for program in self.programs.values())

    def refuse_exposed(self, folder: Path) -> None:
        if any(self.conditions.sandbox.exposes(folder, program) for program in self.programs.values()):
            raise InputError(f"bots can read {folder}, so results cannot go there; name another folder with --out")

    def plan(
        self, seed: str, matches: Sequence[tuple[int, ...]], boards_per_match: int, margin: float | None = None
    ) -> Plan:
        rules = self.conditions.rules
        return Plan(
            seed=seed,
            variants=tuple(map(str, rules.variants)),
            values={str(contract): value for contract, value in rules.host_values.items()},
            limits=self.conditions.limits,
            sandbox=self.conditions.sandbox.name,
            entries=self.entries,
            matches=tuple(matches),
            boards_per_match=boards_per_match,
            margin=margin,
        )
