"""This module lets the referee play a Python bot in this process, with no sandbox and no clock.

The referee's usual `Player` is given a stand-in for the bot's process, which hands each request to the SDK's `Service`.
The bot thus gets the same messages as it would over the wire, and makes the same moves.
"""

from contextlib import nullcontext
from typing import Any

from arena.limits import Limits
from arena.protocol import bot_pb2 as pb
from arena.protocol.hello import write_hello
from arena.referee.clock import Allowance, Cost
from arena.referee.player import Player
from arena.referee.records import BotStats
from arena.rules import Rules
from arena.sdk import Bot
from arena.sdk.service import Service
from arena.training.loading import at_home, parameters_of

_LIMITS = Limits(clock=False)


def in_process_player(bot: Bot, rules: Rules, is_shared: bool = False) -> Player:
    """Start the bot in this process, and return the player that makes its moves.

    Set `is_shared` if other threads are running. The bot is then not called `at_home`, since that changes the working
    folder of the whole process. A shared bot must read no files, and must keep nothing from one turn to the next.
    """
    return Player(lambda: _InProcessBot(bot, rules, is_shared), _LIMITS, BotStats())


class _InProcessBot:
    """This stands in for a `BotProcess`, and passes each request straight to the SDK's service."""

    last_cost = Cost(0, 0)

    def __init__(self, bot: Bot, rules: Rules, is_shared: bool) -> None:
        self._bot, self._is_shared = bot, is_shared
        self._methods = Service(bot).methods
        hello = write_hello(rules, _LIMITS.decision_seconds, _LIMITS.bank_seconds, parameters_of(bot))
        self.wants_reports = pb.HelloResponse.FromString(self._ask("Hello", hello)).wants_reports

    def wait_until_ready(self) -> float:
        return 0

    def call(self, method: str, request: bytes, decisions: int, allowance: Allowance) -> Any:
        return getattr(pb, f"{method}Response").FromString(self._ask(method, request))

    def _ask(self, method: str, request: bytes) -> bytes:
        with nullcontext() if self._is_shared else at_home(self._bot):
            return self._methods[method](request)

    def stop(self) -> None:
        """Do nothing, since there is no process to end."""
