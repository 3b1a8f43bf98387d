"""Playing one bot through the drills, as the referee would in a match."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from arena.bots.diagnosis import diagnose
from arena.bots.failures import BotFailure, FaultKind, Retired
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.drills import drill_tables, others_move
from arena.referee.live_deal import LiveDeal
from arena.referee.notices import Notifier, Notify
from arena.referee.player import Player
from arena.referee.records import BotStats
from arena.referee.watchdog import Watchdog
from arena.rules import Phase, View
from arena.sandbox.base import Program
from arena.sandbox.output import Output

_ORDER = (Phase.AUCTION, Phase.PLAY, Phase.TRUMP_CHOICE)
"""The rarest kind of turn is last, so that a bot that cannot make it is still tried on the rest."""


class DrillFault(NamedTuple):
    """A turn of a drill at which a bot failed."""

    drill: str
    position: View
    failure: BotFailure


@dataclass
class Checkup:
    """How a bot did in the drills."""

    stats: BotStats = field(default_factory=BotStats)
    turns: Counter[str] = field(default_factory=Counter)
    """Those that were put to the bot, by drill."""
    decisions: Counter[Phase] = field(default_factory=Counter)
    cpu_seconds: dict[Phase, float] = field(default_factory=dict)
    faults: list[DrillFault] = field(default_factory=list)
    unfinished: set[str] = field(default_factory=set)
    """The drills that had turns left when the bot ran out of time or of restarts."""
    retired_by: Retired | None = None
    is_overdrawn: bool = False
    """Whether its turns together took more time than they earned, which is the fault of no one of them."""
    remedy: str = ""
    """For its first fault, if the cause of that is known."""

    @property
    def has_passed(self) -> bool:
        return not (self.faults or self.retired_by or self.is_overdrawn)


def check_up(
    name: str, program: Program, conditions: Conditions, output: Output, notify: Notify = lambda notice: None
) -> Checkup:
    checkup, notifier = Checkup(), Notifier(name, notify)
    drills = {table: drill for drill, table in drill_tables(conditions.rules)}
    checkup.turns.update({drill.name: 0 for drill in drills.values()})
    positions: dict[LiveDeal, View] = {}
    untried: set[LiveDeal] = set()

    def on_fault(table: LiveDeal, failure: BotFailure) -> None:
        if isinstance(failure, Retired):
            untried.add(table)
        else:
            checkup.faults.append(DrillFault(drills[table].name, positions[table], failure))
            notifier.fault(table, failure)
            if failure.kind is FaultKind.TIMEOUT:
                # Each further one could take as long again.
                player.retire(failure)

    def ask(phase: Phase, tables: list[LiveDeal]) -> None:
        positions.update({table: table.deal.view() for table in tables})
        before = checkup.stats.cpu_seconds
        player.move(phase, tables)
        if tried := [table for table in tables if table not in untried]:
            checkup.turns.update(drills[table].name for table in tried)
            checkup.decisions[phase] += len(tried)
            checkup.cpu_seconds[phase] = checkup.cpu_seconds.get(phase, 0) + checkup.stats.cpu_seconds - before

    with Watchdog() as watchdog:
        launch = partial(BotProcess, program, conditions, output, checkup.stats, watchdog, notifier.overdue)
        player = Player(launch, conditions.limits, checkup.stats, on_fault)
        try:
            player.wait_until_ready()
            player.open_deals(len(drills), conditions.rules)
            while waiting := [table for table, drill in drills.items() if _advance(table, drill.seat)]:
                phase = min((table.deal.phase for table in waiting), key=_ORDER.index)
                ask(phase, [table for table in waiting if table.deal.phase is phase])
            seatings = [(table, drill.seat) for table, drill in drills.items()]
            positions.update({table: table.deal.view(seat) for table, seat in seatings})
            player.report(seatings)
            checkup.is_overdrawn = player.close_deals(())
        finally:
            player.stop()
    checkup.unfinished, checkup.retired_by = {drills[table].name for table in untried}, player.retired_by
    if checkup.faults:
        checkup.remedy = diagnose(checkup.faults[0].failure, program).remedy(conditions.is_on_site)
    return checkup


def _advance(table: LiveDeal, seat: int) -> bool:
    """Play on until the bot has a choice to make. False if the deal ends first."""
    while (mover := table.deal.to_move) is not None:
        if len(table.deal.legal_ids) == 1:
            table.move(table.deal.legal_ids[0])
        elif mover == seat:
            return True
        else:
            table.move(others_move(table))
    return False
