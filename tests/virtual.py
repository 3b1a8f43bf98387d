"""Bots on a virtual clock: the referee's real loop, players and accounts, with no process and no waiting."""

import math
from contextlib import ExitStack
from functools import partial
from operator import add
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from arena.limits import Limits
from arena.protocol import bot_pb2 as pb
from arena.referee.block import Block, play_block
from arena.referee.boards import Seating, board_key
from arena.referee.bot_process import Conditions
from arena.referee.checkup import check_up
from arena.referee.clock import Cost
from arena.referee.live_deal import Board
from arena.rules import STANDARD

HANGS = Cost(0, math.inf)
SPINS = Cost(math.inf, math.inf)
FREE = Cost(0, 0)


def computes(seconds):
    return Cost(seconds, seconds)


def sleeps(seconds):
    return Cost(0, seconds)


class Call(NamedTuple):
    method: str
    messages: list
    allowance: object
    cost: Cost


class VirtualBot:
    """`think` gives the cost of a turn or a report, or raises `BotFailure`.

    Its moves depend on the turn alone, unless `answer` is given. That has a turn and the process's earlier calls.
    """

    address = "virtual"

    def __init__(self, think=lambda message: FREE, start_seconds=0, wants_reports=False, before_call=None, answer=None):
        self.answer = answer or (lambda turn, calls: usual_answer(turn))
        self.think, self.start_seconds, self.wants_reports = think, start_seconds, wants_reports
        self.before_call = before_call or (lambda messages: None)
        self.seconds_left = 0
        """What each turn of the latest call was told."""
        self.lives = []
        """The calls that each of its processes answered."""


class _VirtualSession:
    def __init__(self, time, bot, conditions, output, stats, *_):
        self._time, self._bot, self._stats, self._calls = time, bot, stats, []
        self.wants_reports, self.last_cost = bot.wants_reports, FREE
        bot.lives.append(self._calls)

    def wait_until_ready(self):
        self._time.now += self._bot.start_seconds
        self._stats.start_seconds = self._bot.start_seconds
        return self._bot.start_seconds

    def call(self, method, request, decisions, allowance):
        parsed = getattr(pb, f"{method}Request").FromString(request)
        messages, self.last_cost = list(parsed.turns if decisions else parsed.deals), FREE
        self._bot.before_call(messages)
        self._bot.seconds_left = parsed.clock.seconds_left / len(messages)
        for message in messages:
            self._spend(self._bot.think(message), allowance)
        answers = [self._bot.answer(turn, self._calls) for turn in messages if decisions]
        self._calls.append(Call(method, messages, allowance, self.last_cost))
        return getattr(pb, f"{method}Response")(answers=answers) if decisions else pb.ReportResponse()

    def _spend(self, cost, allowance):
        """As the watchdog would, stop it just past whichever limit it reaches first."""
        cpu, wall = self.last_cost
        rate = 1 if cost == SPINS else cost.cpu_seconds / cost.wall_seconds if cost.wall_seconds else 0
        room = min(
            (allowance.idle_seconds - self.last_cost.idle_seconds) / (1 - rate) if rate < 1 else math.inf,
            (allowance.cpu_seconds - cpu) / rate if rate else math.inf,
        )
        seconds = min(cost.wall_seconds, room + 1e-6)
        self._stats.cpu_seconds += rate * seconds
        self._stats.wall_seconds += seconds
        self._time.now += seconds
        self.last_cost = Cost(cpu + rate * seconds, wall + seconds)
        if failure := allowance.overrun(self.last_cost, self.last_cost.wall_seconds):
            raise failure

    def stop(self):
        pass


def remembering(once, think=lambda turn: FREE, **options):
    """A bot that adds the cost `once` to a deal's first turn for which that is not free, until its process ends."""
    known = set()

    def think_or_recall(message):
        cost = think(message)
        if hasattr(message, "view") or once(message) == FREE or (key := (len(bot.lives), message.deal_id)) in known:
            return cost
        known.add(key)
        return Cost(*map(add, cost, once(message)))

    return (bot := VirtualBot(think_or_recall, **options))


def bids_solo(turn, calls):
    """An `answer` with which every deal is played out."""
    if turn.legal_calls:
        return {"call": pb.CALL_SOLO if pb.CALL_SOLO in turn.legal_calls else turn.legal_calls[0]}
    return usual_answer(turn)


def usual_answer(turn):
    if turn.legal_calls:
        return {"call": turn.legal_calls[turn.seed % len(turn.legal_calls) // 2 if turn.seed // 16 % 3 == 0 else 0]}
    legal = turn.legal_cards or turn.legal_trumps
    return {"card" if turn.legal_cards else "trump": legal[turn.seed % len(legal)]}


class VirtualTime(ExitStack):
    """Within it, a block's programs are `VirtualBot`s."""

    now = 0

    def __enter__(self):
        for module in ("player", "sitting"):
            self.enter_context(patch(f"arena.referee.{module}.time", SimpleNamespace(monotonic=lambda: self.now)))
        for module in ("block", "checkup"):
            self.enter_context(patch(f"arena.referee.{module}.BotProcess", partial(_VirtualSession, self)))
        return self


def play_virtually(bot, boards, rivals=None, rules=STANDARD, seconds=1e9, seed="virtual", **limits):
    """`bot` is the entry "tested", in place 0. The result also has its `faults`, the `notices` and the `seconds`."""
    bots = dict(zip(("tested", *"bcd"), (bot, *(rivals or [VirtualBot() for _ in "bcd"])), strict=True))
    dealt = [Board(0, number, board_key(seed, 0, number), tuple(bots)) for number in range(boards)]
    notices = []
    with VirtualTime() as time:
        played = play_block(
            Block(dealt, bots, Conditions(rules, Limits(**limits), None), seconds), notify=notices.append
        )
    faults = [
        (board.number, rotation, fault)
        for board in played.boards
        for rotation, deal in enumerate(board.deals)
        for fault in deal.faults
        if Seating.ROTATIONS.places(board.number, rotation)[fault.seat] == 0
    ]
    fined = {(board, rotation) for board, rotation, _ in faults}
    return SimpleNamespace(**vars(played), faults=faults, fined=fined, notices=notices, seconds=time.now)


def check_virtually(bot, **limits):
    conditions = Conditions(STANDARD, Limits(**limits), None)
    with VirtualTime():
        return check_up("tested", bot, conditions, conditions.output("tested"))
