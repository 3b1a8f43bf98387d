"""A checkup plays one bot through the drills as the referee would in a match. `arena check` reports on it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from arena.bots.diagnosis import diagnose
from arena.bots.failures import BotFailure, FaultKind, Retired
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.drills import drill_deals, others_move
from arena.referee.live_deal import LiveDeal
from arena.referee.notices import Notifier, Notify
from arena.referee.player import Player
from arena.referee.records import BotStats
from arena.referee.watchdog import Watchdog
from arena.rules import Phase, View
from arena.sandbox.base import Program
from arena.sandbox.output import Output

_ORDER = (Phase.AUCTION, Phase.PLAY, Phase.TRUMP_CHOICE)
"""The kinds of turn are tried in this order.

The rarest is last, so that a bot that fails at it is still tried on the rest.
"""


class DrillFault(NamedTuple):
    """A drill fault is a turn of a drill at which a bot failed."""

    drill: str
    position: View
    failure: BotFailure


@dataclass
class Checkup:
    """A checkup says how a bot did in the drills."""

    stats: BotStats = field(default_factory=BotStats)
    turns: Counter[str] = field(default_factory=Counter)
    """This counts the turns that were put to the bot, by the name of the drill."""
    decisions: Counter[Phase] = field(default_factory=Counter)
    cpu_seconds: dict[Phase, float] = field(default_factory=dict)
    faults: list[DrillFault] = field(default_factory=list)
    unfinished: set[str] = field(default_factory=set)
    """These drills had turns left when the bot ran out of time or of restarts."""
    retired_by: Retired | None = None
    is_overdrawn: bool = False
    """Whether the bot's turns together took more time than they earned, which is the fault of no single turn."""
    remedy: str = ""
    """This is the advice for the bot's first fault, if the cause of that fault is known."""

    @property
    def has_passed(self) -> bool:
        return not (self.faults or self.retired_by or self.is_overdrawn)


def check_up(
    name: str, program: Program, conditions: Conditions, output: Output, notify: Notify = lambda notice: None
) -> Checkup:
    """Start the bot, play all the drills side by side, and return how it did."""
    checkup, notifier = Checkup(), Notifier(name, notify)
    drills = {live: drill for drill, live in drill_deals(conditions.rules)}
    checkup.turns.update({drill.name: 0 for drill in drills.values()})
    positions: dict[LiveDeal, View] = {}
    untried: set[LiveDeal] = set()

    def on_fault(live: LiveDeal, failure: BotFailure) -> None:
        if isinstance(failure, Retired):
            untried.add(live)
        else:
            checkup.faults.append(DrillFault(drills[live].name, positions[live], failure))
            notifier.fault(live, failure)
            if failure.kind is FaultKind.TIMEOUT:
                # Each further timeout could take as long again.
                player.retire(failure)

    def ask(phase: Phase, live_deals: list[LiveDeal]) -> None:
        positions.update({live: live.deal.view() for live in live_deals})
        before = checkup.stats.cpu_seconds
        player.move(phase, live_deals)
        if tried := [live for live in live_deals if live not in untried]:
            checkup.turns.update(drills[live].name for live in tried)
            checkup.decisions[phase] += len(tried)
            checkup.cpu_seconds[phase] = checkup.cpu_seconds.get(phase, 0) + checkup.stats.cpu_seconds - before

    with Watchdog() as watchdog:
        launch = partial(BotProcess, program, conditions, output, checkup.stats, watchdog, notifier.overdue)
        player = Player(launch, conditions.limits, checkup.stats, on_fault)
        try:
            player.wait_until_ready()
            player.open_deals(len(drills), conditions.rules)
            while waiting := [live for live, drill in drills.items() if _advance(live, drill.seat)]:
                phase = min((live.deal.phase for live in waiting), key=_ORDER.index)
                ask(phase, [live for live in waiting if live.deal.phase is phase])
            seats = [(live, drill.seat) for live, drill in drills.items()]
            positions.update({live: live.deal.view(seat) for live, seat in seats})
            player.report(seats)
            checkup.is_overdrawn = player.close_deals(())
        finally:
            player.stop()
    checkup.unfinished, checkup.retired_by = {drills[live].name for live in untried}, player.retired_by
    if checkup.faults:
        checkup.remedy = diagnose(checkup.faults[0].failure, program).remedy(conditions.is_on_site)
    return checkup


def _advance(live: LiveDeal, seat: int) -> bool:
    """Play on until the bot at `seat` has a choice to make. Return False if the deal ends first."""
    while (mover := live.deal.to_move) is not None:
        if len(live.deal.legal_ids) == 1:
            live.move(live.deal.legal_ids[0])
        elif mover == seat:
            return True
        else:
            live.move(others_move(live))
    return False
