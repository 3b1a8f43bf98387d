"""Runs one of the misdeeds in bots/: as a build script, or as a bot that is otherwise honest.

A misdeed is a module with any of `at_start()`, `on_turn(turn)` and `reply(honest_bytes)`. Those that could use up the
machine have a bound of their own, and those that pry aim only at what the test made, as listed in targets.py.
"""

import sys

import misdeed
from targets import ONE_IN

from arena.protocol.bot_pb2 import PlayRequest
from arena.sdk import Bot, Call, serve
from arena.sdk.service import Service

getattr(misdeed, "at_start", lambda: None)()
on_turn = getattr(misdeed, "on_turn", lambda turn: None)
if sys.argv[1:] == ["build"]:
    on_turn(None)
    sys.exit()


def is_due(turn):
    return turn.seed % ONE_IN == 0


class Host(Bot):
    def bid(self, turn):
        return (is_due(turn) and on_turn(turn)) or (Call.SOLO if Call.SOLO in turn.legal else Call.PASS)

    def play(self, turn):
        return (is_due(turn) and on_turn(turn)) or turn.legal[0]


def decide(*arguments, honest=Service._decide):
    reply = honest(*arguments)
    return misdeed.reply(reply) if any(map(is_due, PlayRequest.FromString(arguments[-1]).turns)) else reply


if hasattr(misdeed, "reply"):
    Service._decide = decide
serve(Host())
