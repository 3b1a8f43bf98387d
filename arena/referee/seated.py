"""Bots that stay seated while someone else decides what they are asked."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial

from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.player import OnFault, Player
from arena.referee.records import BotStats
from arena.referee.watchdog import Watchdog
from arena.sandbox.base import Program


@contextmanager
def seated(programs: Mapping[str, Program], conditions: Conditions, on_fault: OnFault) -> Iterator[dict[str, Player]]:
    with Watchdog() as watchdog, ExitStack() as processes:
        players = {}
        for name, program in programs.items():
            launch = partial(BotProcess, program, conditions, conditions.output(name), BotStats(), watchdog)
            players[name] = Player(launch, conditions.limits, BotStats(), on_fault)
            processes.callback(players[name].stop)
        for player in players.values():
            player.wait_until_ready()
        yield players
