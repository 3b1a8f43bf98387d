"""A trial start makes sure that bots can start, before any deal depends on them."""

from collections.abc import Mapping
from contextlib import ExitStack
from itertools import islice

from arena.bots.advice import BadStart
from arena.bots.diagnosis import diagnose
from arena.bots.failures import BotFailure
from arena.errors import ArenaError
from arena.limits import MB
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.records import BotStats
from arena.referee.watchdog import Watchdog
from arena.sandbox.base import Program
from arena.sandbox.output import Output

STARTS_AT_ONCE = 4
"""At most this many bots are started together. More would slow each other, and make their starts look too long."""


def try_starting(programs: Mapping[str, Program], conditions: Conditions) -> dict[str, BotStats]:
    """Start and stop each bot, and return what each was seen to use.

    Raises `BadStart` for the first bot that does not answer the handshake.
    """
    waiting, stats = iter(programs.items()), {name: BotStats() for name in programs}
    with Watchdog() as watchdog:
        while group := list(islice(waiting, STARTS_AT_ONCE)):
            with ExitStack() as processes:
                started = {}
                for name, program in group:
                    started[name] = BotProcess(program, conditions, Output(MB), stats[name], watchdog)
                    processes.callback(started[name].stop)
                for name, process in started.items():
                    try:
                        process.wait_until_ready()
                    except BotFailure as failure:
                        raise _bad_start(name, failure, programs[name], conditions) from None
    return stats


def _bad_start(name: str, failure: BotFailure, program: Program, conditions: Conditions) -> ArenaError:
    summary = f'bot "{name}" {failure.summary}'
    if program.address:
        return ArenaError(f"{summary}. Start it first, with ARENA_ADDRESS={program.address}")
    return BadStart(summary, diagnose(failure, program), failure.evidence, conditions.is_on_site)
