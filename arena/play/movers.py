"""The bots at a person's table: in their sandboxes, or in this process."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

from arena.bots.failures import BotFailure
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.clock import Allowance
from arena.referee.live_deal import LiveDeal
from arena.referee.player import Player
from arena.referee.records import BotStats
from arena.referee.watchdog import Watchdog
from arena.rules import Phase, Seat
from arena.sandbox.base import Program
from arena.sdk import Bot


class Mover(Protocol):
    """An opponent or a coach. It learns only what the seat to move may know."""

    @property
    def name(self) -> str: ...
    def move(self, table: LiveDeal) -> None: ...
    def report(self, table: LiveDeal, seat: Seat) -> None: ...


class TrustedMover(NamedTuple):
    """A bundled bot in this process. It must keep no notes and read no files, since many threads share it."""

    name: str
    bot: Bot

    def move(self, table: LiveDeal) -> None:
        methods: dict[Phase, Callable[[Any], Any]] = {
            Phase.AUCTION: self.bot.bid,
            Phase.TRUMP_CHOICE: self.bot.choose_trump,
            Phase.PLAY: self.bot.play,
        }
        table.move(methods[table.deal.phase](table.deal.view()))

    def report(self, table: LiveDeal, seat: Seat) -> None:
        """It has no use for one."""


class SandboxedMover(NamedTuple):
    """A bot in a process of its own, whose faults are met as in a match."""

    name: str
    player: Player

    def move(self, table: LiveDeal) -> None:
        self.player.move(table.deal.phase, [table])

    def report(self, table: LiveDeal, seat: Seat) -> None:
        self.player.report([(table, seat)])


class _PatientSession(BotProcess):
    """A match charges the CPU time that a bot uses between calls. Here a person decides how long that lasts."""

    def call(self, method: str, request: bytes, decisions: int, allowance: Allowance) -> Any:
        self.forgive_cpu_time()
        return super().call(method, request, decisions, allowance)


@contextmanager
def sandboxed_movers(
    programs: Mapping[str, Program], conditions: Conditions, on_fault: Callable[[str, BotFailure], None]
) -> Iterator[list[SandboxedMover]]:
    """In the order of `programs`. Use them in one thread, since a sandbox dies with the thread that started it."""

    def mover(name: str, program: Program) -> SandboxedMover:
        launch = partial(_PatientSession, program, conditions, conditions.output(name), BotStats(), watchdog)
        player = Player(launch, conditions.limits, BotStats(), lambda table, failure: on_fault(name, failure))
        processes.callback(player.stop)
        return SandboxedMover(name, player)

    with Watchdog() as watchdog, ExitStack() as processes:
        movers = [mover(name, program) for name, program in programs.items()]
        for each in movers:
            each.player.wait_until_ready()
        yield movers
