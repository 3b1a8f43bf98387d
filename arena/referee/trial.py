"""Making sure that bots can start, before any deal depends on it."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import islice
from textwrap import indent

from arena.bots.failures import BotFailure, SlowStart
from arena.errors import ArenaError
from arena.limits import MB
from arena.referee.records import BotStats
from arena.referee.session import Conditions, Session
from arena.referee.watchdog import Watchdog
from arena.sandbox.base import Program
from arena.sandbox.output import Output

STARTS_AT_ONCE = 4
"""More would only slow each other, and make a start look longer than it is."""


class BadStart(ArenaError):
    """The bot's own failure."""


def try_starting(programs: Mapping[str, Program], conditions: Conditions) -> dict[str, BotStats]:
    """What each was seen to use. Raises `BadStart` for the first that does not answer the handshake."""
    waiting, stats = iter(programs.items()), {name: BotStats() for name in programs}
    with Watchdog() as watchdog:
        while group := list(islice(waiting, STARTS_AT_ONCE)):
            with ExitStack() as processes:
                sessions = {}
                for name, program in group:
                    sessions[name] = Session(program, conditions, Output(MB), stats[name], watchdog)
                    processes.callback(sessions[name].stop)
                for name, session in sessions.items():
                    try:
                        session.wait_until_ready()
                    except BotFailure as failure:
                        raise BadStart(_explanation(name, failure, programs[name])) from None
    return stats


def _explanation(name: str, failure: BotFailure, program: Program) -> str:
    if program.address:
        return f'bot "{name}" {failure.summary}. Start it first, with ARENA_ADDRESS={program.address}'
    lines = [f'bot "{name}" {failure.summary}. {"Its last output:" if failure.evidence else "It printed nothing."}']
    if failure.evidence:
        lines.append(indent(failure.evidence, "    "))
    if isinstance(failure, SlowStart):
        lines.append("It was still running. Have it do less before it answers, or allow it more with --start-seconds.")
    elif missing := re.search(r"No module named '(\w+)", failure.evidence):
        lines.append(f"List {missing[1]} in requirements.txt, beside bot.toml, and run again with --build-network.")
    elif "status 127" in failure.summary:
        lines.append("What `run` names is not there. A sandbox has only the system's programs and the runtime's.")
    elif "status 0" in failure.summary and not program.uses_stdio:
        lines.append("A bot must serve on $ARENA_ADDRESS until it is ended; in Python, finish with serve(MyBot()).")
    return "\n".join(lines)
