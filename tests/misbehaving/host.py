"""Runs one of the misdeeds in bots/: as a build script, or as a bot that is otherwise honest.

A misdeed is a module with any of `at_start()`, `on_turn(turn)` and `reply(honest_bytes)`. Those that could use up the
machine have a bound of their own, and those that pry aim only at what the test made, as listed in targets.py.
"""

import sys

import misdeed

from arena.sdk import Bot, Call, serve
from arena.sdk.service import Service

getattr(misdeed, "at_start", lambda: None)()
on_turn = getattr(misdeed, "on_turn", lambda turn: None)
if sys.argv[1:] == ["build"]:
    on_turn(None)
    sys.exit()


class Host(Bot):
    def bid(self, turn):
        return on_turn(turn) or (Call.SOLO if Call.SOLO in turn.legal else Call.PASS)

    def play(self, turn):
        return on_turn(turn) or turn.legal[0]


if hasattr(misdeed, "reply"):
    honest = Service._decide
    Service._decide = lambda *arguments: misdeed.reply(honest(*arguments))
serve(Host())
