"""Playing one bot through the drills, as the referee would in a match."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from arena.bots.failures import BotFailure
from arena.referee.drills import drill_tables, others_move
from arena.referee.player import Player
from arena.referee.records import Conduct
from arena.referee.session import Conditions, Session
from arena.referee.table import Table
from arena.referee.watchdog import Watchdog
from arena.rules import Phase, View
from arena.sandbox.base import Program
from arena.sandbox.output import Output


class DrillFault(NamedTuple):
    drill: str
    position: View
    failure: BotFailure


@dataclass
class Checkup:
    conduct: Conduct = field(default_factory=Conduct)
    turns: Counter[str] = field(default_factory=Counter)
    """By drill."""
    decisions: Counter[Phase] = field(default_factory=Counter)
    cpu_seconds: dict[Phase, float] = field(default_factory=dict)
    faults: list[DrillFault] = field(default_factory=list)


def check_up(program: Program, conditions: Conditions, output: Output) -> Checkup:
    checkup = Checkup()
    drills = {table: drill for drill, table in drill_tables(conditions.rules)}
    checkup.turns.update({drill.name: 0 for drill in drills.values()})
    positions: dict[Table, View] = {}

    def on_fault(table: Table, failure: BotFailure) -> None:
        checkup.faults.append(DrillFault(drills[table].name, positions[table], failure))

    with Watchdog() as watchdog:
        launch = partial(Session, program, conditions, output, checkup.conduct, watchdog)
        player = Player(launch, conditions.limits, checkup.conduct, on_fault)
        try:
            player.wait_until_ready()
            while waiting := [table for table, drill in drills.items() if _advance(table, drill.seat)]:
                phase = min(table.deal.phase for table in waiting)
                batch = [table for table in waiting if table.deal.phase is phase]
                positions |= {table: table.deal.view() for table in batch}
                checkup.turns.update(drills[table].name for table in batch)
                checkup.decisions[phase] += len(batch)
                before = checkup.conduct.cpu_seconds
                player.move(phase, batch)
                checkup.cpu_seconds[phase] = checkup.cpu_seconds.get(phase, 0) + checkup.conduct.cpu_seconds - before
            positions = {table: table.deal.view(drill.seat) for table, drill in drills.items()}
            player.report([(table, drill.seat) for table, drill in drills.items()])
        finally:
            player.stop()
    return checkup


def _advance(table: Table, seat: int) -> bool:
    """Play on until the bot has a choice to make. False if the deal ends first."""
    while (mover := table.deal.to_move) is not None:
        if len(table.deal.legal_ids) == 1:
            table.move(table.deal.legal_ids[0])
        elif mover == seat:
            return True
        else:
            table.move(others_move(table))
    return False
