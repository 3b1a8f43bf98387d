"""A bot's time, for one rotation of one block. docs/limits.md states the rule.

Deals are played side by side, so a bot's long turns can all come in one call, and its short ones in another. Each open
deal therefore advances all that it could yet earn. No order of turns can then cost a bot that would have kept within
its time had they come deal by deal, and what is still owed when the deals end is fined.
"""

import math
from typing import NamedTuple

from arena.bots.failures import BatchCutShort, BotFailure, FaultKind
from arena.limits import Limits
from arena.rules import Rules, Variant
from arena.rules.dealing import MAX_GOULASHES

_MOST_DECISIONS = 16
"""Of one seat in one deal: 12 cards, and four calls or three and the trumps."""
_MOST_CALLS_THROWN_IN = 2
_WALL_PER_CPU_SECOND = 2
_WALL_GRACE_SECONDS = 1
_WALL_PER_MESSAGE_SECONDS = 0.02
_WALL_PER_RESTART_SECONDS = 1
BATCH_SECONDS = 1
"""How long a call is meant to take."""


def most_decisions(rules: Rules) -> int:
    """The most that one seat can be asked in one rotation of a board."""
    return _MOST_DECISIONS + (MAX_GOULASHES * _MOST_CALLS_THROWN_IN if Variant.GOULASH in rules.variants else 0)


class Cost(NamedTuple):
    """The time that a call took, as it is charged."""

    cpu_seconds: float
    wall_seconds: float


class Allowance(NamedTuple):
    """The time that a call may take."""

    cpu_seconds: float
    wall_seconds: float
    seconds_left: float
    """What the bot is told. It leaves out the advance, so a bot that spends all of it is never in debt."""
    is_batch: bool

    def overrun(self, cost: Cost, real_seconds: float) -> BotFailure | None:
        """The failure of a call that has cost this much so far, if it is too much."""
        if cost.cpu_seconds > self.cpu_seconds:
            return BotFailure(FaultKind.TIMEOUT, f"used more than the {self.cpu_seconds:.3g} s of CPU time that it had")
        if cost.wall_seconds > self.wall_seconds:
            summary = f"did not answer within {self.wall_seconds:.3g} s, and was stopped after {real_seconds:.3g} s"
            return (BatchCutShort if self.is_batch else BotFailure)(FaultKind.TIMEOUT, summary)
        return None


class _Account:
    """CPU time or wall time. The balance is negative while the bot draws on its advance."""

    def __init__(self, opening_balance: float) -> None:
        self.balance = self._opening_balance = opening_balance
        self.advance_per_deal = 0.0
        self.wasted = 0.0
        """What failed calls took beyond the balance. It comes off the advance, but is not fined a second time."""

    def available(self, open_deals: int) -> float:
        advance_left = open_deals * self.advance_per_deal - self.wasted + min(self.balance, 0)
        return max(self.balance, 0) + max(advance_left, 0)

    def charge_failure(self, credit: float, cost: float) -> None:
        """Its turns are credited again when they are asked singly, so failing must not be a way to save up."""
        saved, debt = max(self.balance, 0), min(self.balance, 0)
        left = saved + credit - cost
        self.wasted += max(-left, 0)
        self.balance = debt + min(max(left, 0), max(saved, self._opening_balance))

    def call_in(self, open_deals: int) -> int:
        """Write off the debt that the deals still open do not cover. Returns how many deals' advances that was."""
        excess = -self.balance - open_deals * self.advance_per_deal
        if not open_deals:
            self.wasted = 0
        if excess <= 0:
            return 0
        self.balance += excess
        return math.ceil(round(excess / self.advance_per_deal, 6))


class Clock:
    """Says how long each call may take, and keeps the accounts."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._longest_turn = limits.bank_seconds + limits.decision_seconds
        self._cpu = _Account(limits.bank_seconds)
        self._wall = _Account(_wall(self._longest_turn + BATCH_SECONDS) + _wall(self._longest_turn))
        self._open_deals = 0
        self._has_answered = False

    def open_deals(self, count: int, rules: Rules) -> None:
        self._open_deals += count
        decisions = most_decisions(rules)
        advance = self._credit(decisions, messages=decisions + 1 + MAX_GOULASHES)
        self._cpu.advance_per_deal, self._wall.advance_per_deal = advance

    def close_deals(self, count: int) -> int:
        """Take back their advances. Returns how many of them are to be fined for time that was never earned."""
        self._open_deals -= count
        fined = max(self._cpu.call_in(self._open_deals), self._wall.call_in(self._open_deals))
        self._cap_the_bank()
        return min(fined, count) if self._limits.clock else 0

    def allowance(self, decisions: int, messages: int) -> Allowance:
        """For a call with this many turns or reports, of which only turns are decisions."""
        limits, credit = self._limits, self._credit(decisions, messages)
        seconds_left = min(max(self._cpu.balance, 0), limits.bank_seconds) + credit.cpu_seconds
        if not limits.clock:
            return Allowance(math.inf, math.inf, seconds_left, messages > 1)
        cpu = self._cpu.available(self._open_deals) + credit.cpu_seconds
        # One that has yet to answer, or has hung more than once, is not lent time in which to keep the others waiting.
        is_trusted = self._has_answered and self._wall.wasted <= self._patience(1)
        wall = self._wall.available(self._open_deals if is_trusted else 0) + credit.wall_seconds
        return Allowance(
            min(cpu, messages * self._longest_turn), min(wall, self._patience(messages)), seconds_left, messages > 1
        )

    def charge(self, decisions: int, messages: int, cost: Cost) -> None:
        """For a call that was answered."""
        credit = self._credit(decisions, messages)
        self._cpu.balance += credit.cpu_seconds - cost.cpu_seconds
        self._wall.balance += credit.wall_seconds - cost.wall_seconds
        self._has_answered = True
        self._cap_the_bank()

    def charge_failure(self, decisions: int, messages: int, cost: Cost) -> None:
        credit = self._credit(decisions, messages)
        self._cpu.charge_failure(credit.cpu_seconds, cost.cpu_seconds)
        self._wall.charge_failure(credit.wall_seconds, cost.wall_seconds)
        self._cap_the_bank()

    def restarted(self) -> None:
        """A new process gets no CPU time, but it must be able to answer the turns that were not to blame."""
        self._wall.balance += _WALL_PER_RESTART_SECONDS

    def _credit(self, decisions: int, messages: int) -> Cost:
        cpu = decisions * self._limits.decision_seconds
        return Cost(cpu, _WALL_PER_CPU_SECOND * cpu + _WALL_PER_MESSAGE_SECONDS * messages)

    def _patience(self, messages: int) -> float:
        """The longest wait for one call. To wait for all that a hung batch is due could take hours."""
        if messages == 1:
            return _wall(self._longest_turn)
        fixed_batch_seconds = messages * self._limits.decision_seconds if self._limits.batch_size else 0
        return _wall(self._longest_turn + max(BATCH_SECONDS, fixed_batch_seconds))

    def _cap_the_bank(self) -> None:
        """Not while deals are open, since what one saves early it may need late."""
        if not self._open_deals:
            self._cpu.balance = min(max(self._cpu.balance, 0), self._limits.bank_seconds)


def _wall(cpu_seconds: float) -> float:
    return _WALL_PER_CPU_SECOND * cpu_seconds + _WALL_GRACE_SECONDS
