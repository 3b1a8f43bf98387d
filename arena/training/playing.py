"""The referee's own loop and messages, without processes, sandbox or clock."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from typing import Any, NamedTuple

from arena.bots.bundled import HOUSE_BOT
from arena.errors import InputError
from arena.limits import Limits
from arena.protocol import bot_pb2 as pb
from arena.protocol.hello import write_hello
from arena.referee.boards import ROTATIONS, board_key, new_seed
from arena.referee.clock import Allowance, Cost
from arena.referee.live_deal import Board
from arena.referee.player import Player
from arena.referee.records import BoardRecord, BotStats
from arena.referee.rotations import play_rotations
from arena.rules import STANDARD, Deal, Rules
from arena.sdk import Bot
from arena.sdk.service import Service
from arena.training.loading import at_home, load_unstarted, parameters_of

Entrant = Bot | Callable[[], Bot] | str | PathLike[str]

_LIMITS = Limits(clock=False)
_BOARDS_AT_ONCE = 2048


class Played(NamedTuple):
    """One deal."""

    board: int
    rotation: int
    seated: tuple[int, ...]
    """For N, E, S and W, the index of the bot that sat there."""
    scores: tuple[int, ...]
    """For each bot, in the order given, its chips less any fine."""
    deal: Deal
    """At its end. Where there was a goulash, this is the last."""


def play(bots: Sequence[Entrant], deals: int, seed: str | None = None, rules: Rules = STANDARD) -> list[Played]:
    """Play a match as `arena match` would with this seed, with steady in any empty seats.

    An instance of `Bot` plays every rotation. From a class, a function, a bundled name or a path, a new one is made for
    each. As over the wire, an exception is printed, the substitute makes that move, and the bot is fined.
    """
    if len(bots) > 4 or deals < ROTATIONS or deals % ROTATIONS:
        raise InputError("a match has up to four bots, and a multiple of four deals")
    entrants = dict(zip("0123", [*bots, *[HOUSE_BOT] * 4], strict=False))
    seed = new_seed() if seed is None else str(seed)

    def seat(name: str) -> Player:
        return Player(partial(_InProcess, entrants[name], rules), _LIMITS, BotStats())

    played: list[Played] = []
    numbers = range(deals // ROTATIONS)
    for first in numbers[::_BOARDS_AT_ONCE]:
        boards = [
            Board(0, number, board_key(seed, 0, number), tuple(entrants))
            for number in numbers[first : first + _BOARDS_AT_ONCE]
        ]
        for record in play_rotations(boards, rules, seat, None, lambda deals: None):
            played += [_played(record, rotation, rules) for rotation in range(ROTATIONS)]
    return played


def _played(record: BoardRecord, rotation: int, rules: Rules) -> Played:
    seated = record.places(rotation)
    scores = tuple(record.deals[rotation].score(seated.index(place)) for place in range(4))
    return Played(record.number, rotation, seated, scores, record.replay(rotation, rules)[-1])


class _InProcess:
    last_cost = Cost(0, 0)

    def __init__(self, entrant: Entrant, rules: Rules) -> None:
        if not isinstance(entrant, Bot):
            entrant = entrant() if callable(entrant) else load_unstarted(entrant)
        self._bot = entrant
        self._methods = Service(self._bot).methods
        hello = write_hello(rules, _LIMITS.decision_seconds, _LIMITS.bank_seconds, parameters_of(self._bot))
        self.wants_reports = pb.HelloResponse.FromString(self._ask("Hello", hello)).wants_reports

    def wait_until_ready(self) -> float:
        return 0

    def call(self, method: str, request: bytes, decisions: int, allowance: Allowance) -> Any:
        return getattr(pb, f"{method}Response").FromString(self._ask(method, request))

    def _ask(self, method: str, request: bytes) -> bytes:
        with at_home(self._bot):
            return self._methods[method](request)

    def stop(self) -> None:
        """There is no process to end."""
