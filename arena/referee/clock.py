"""The clock keeps a bot's time through one rotation of one block. docs/limits.md states the rule.

A bot earns some time for each decision, and has a bank that covers a long turn and is refilled by quick ones. There are
two such accounts: one for CPU time, and one for idle time, in which the bot keeps the referee waiting without
computing. The second account is what stops a bot that hangs, since that uses no CPU time.

Deals are played side by side, in waves, so a bot's long turns can all come in one call and its short ones in another.
The bot is therefore lent all that the wave's deals could earn, and the accounts are settled when the wave ends. A bot
can then run out of time in two ways, in either account:

- A call is stopped once it has used up both the balance and the loan, or has taken its own earnings plus a full bank
  for each of its messages. Either proves that the bot would also have run out deal by deal. `player.py` then restarts
  or retires the bot, and fines it.
- If a debt is left at the end of the wave, the bot is fined in as few deals as could have run it up.
"""

import math
from typing import NamedTuple

from arena.bots.failures import BotFailure, FaultKind
from arena.limits import LEAST_BANK_SECONDS, Limits
from arena.rules import Rules, Variant
from arena.rules.dealing import MAX_GOULASHES

DECISIONS_PER_DEAL = 11
"""A bot makes about this many decisions in a deal, counting its calls and its cards."""
_MOST_DECISIONS = 16
"""One seat makes at most this many decisions in a deal: 12 cards, and either four calls or three and the trumps."""
_MOST_CALLS_THROWN_IN = 2
_EXTRA_IDLE_BANK_SECONDS = 1
_EXTRA_IDLE_PER_MESSAGE_SECONDS = 0.02
"""The two extra allowances of idle time pay for the time that messages spend on their way."""
_SHARE_SHOWN = 0.95
"""A bot is told of this share of its time.

The rest is a margin for its library to read the turn and write the answer.
"""


def most_decisions(rules: Rules) -> int:
    """Return the most decisions that one seat can be asked for in one rotation of a board, goulashes included."""
    return _MOST_DECISIONS + (MAX_GOULASHES * _MOST_CALLS_THROWN_IN if Variant.GOULASH in rules.variants else 0)


class Cost(NamedTuple):
    """A cost is the time that a call took, as it is charged."""

    cpu_seconds: float
    wall_seconds: float

    @property
    def idle_seconds(self) -> float:
        """Return the time for which the bot kept the referee waiting without computing."""
        return self.wall_seconds - self.cpu_seconds


class Allowance(NamedTuple):
    """An allowance is the time that a call may take."""

    cpu_seconds: float
    idle_seconds: float
    seconds_left: float
    """The bot is told that it has this long.

    The figure leaves out the bank and the loan, so the bot can safely spend all of it in every call.
    """

    def overrun(self, cost: Cost, real_seconds: float) -> BotFailure | None:
        """Return a timeout if a call that has cost this much so far is over its allowance, and otherwise None."""
        if cost.cpu_seconds > self.cpu_seconds:
            return BotFailure(FaultKind.TIMEOUT, f"used more than the {self.cpu_seconds:.3g} s of CPU time that it had")
        if cost.idle_seconds > self.idle_seconds:
            summary = f"did not answer within {self.idle_seconds:.3g} s, and was stopped after {real_seconds:.3g} s"
            return BotFailure(FaultKind.TIMEOUT, summary)
        return None


class _Account:
    """An account holds one kind of time: CPU time, or idle time. Its balance is negative while the loan is in use."""

    def __init__(self, bank: float, per_decision: float, per_message: float) -> None:
        self.bank = self.balance = bank
        self._per_decision, self._per_message = per_decision, per_message
        self._loan_per_deal = self._loan = 0.0

    def earnings(self, decisions: int, messages: int) -> float:
        return decisions * self._per_decision + messages * self._per_message

    def most_per_deal(self, rules: Rules) -> float:
        decisions = most_decisions(rules)
        return self.earnings(decisions, messages=decisions + 1 + MAX_GOULASHES)

    def lend(self, deals: int, rules: Rules) -> None:
        """Begin a wave, by lending the most that its deals could earn."""
        self._loan_per_deal = self.most_per_deal(rules)
        self._loan += deals * self._loan_per_deal

    def available(self, decisions: int, messages: int) -> float:
        """Return the time that a call may take.

        The time is the balance plus what is left of the loan. It is never less than the call's own earnings, and never
        more than those earnings plus one full bank for each message.
        """
        earned = self.earnings(decisions, messages)
        return min(max(self.balance + max(self._loan, earned), earned), messages * self.bank + earned)

    def charge(self, decisions: int, messages: int, seconds: float) -> None:
        """Credit what a call has earned, which uses up as much of the loan, and debit what it took."""
        earned = self.earnings(decisions, messages)
        self.balance += earned - seconds
        self._loan -= earned
        if not self._loan_per_deal:
            self.settle()

    def settle(self) -> int:
        """End the wave, and write off any debt. Return the debt as a number of deals' loans, rounded up."""
        owed = math.ceil(round(-self.balance / self._loan_per_deal, 6)) if self._loan_per_deal else 0
        self.balance = min(max(self.balance, 0), self.bank)
        self._loan_per_deal = self._loan = 0
        return max(owed, 0)


class Clock:
    """A clock says how long each call may take, and keeps the accounts."""

    def __init__(self, limits: Limits, timeouts: int = 0) -> None:
        """Start with full banks. `timeouts` is the number that the bot had in the block's earlier rotations."""
        self._limits, self.timeouts = limits, timeouts
        self._cpu = _Account(self._bank, limits.decision_seconds, 0)
        self._idle = _Account(
            self._bank + _EXTRA_IDLE_BANK_SECONDS, limits.decision_seconds, _EXTRA_IDLE_PER_MESSAGE_SECONDS
        )

    @property
    def _bank(self) -> float:
        return max(self._limits.bank_seconds * 0.5**self.timeouts, LEAST_BANK_SECONDS)

    @property
    def most_seconds_from_banks(self) -> float:
        """Return the most time that a bot can take from its two banks together."""
        return self._cpu.bank + self._idle.bank

    def most_seconds_per_deal(self, rules: Rules) -> float:
        """Return the most time that one deal can earn, in both accounts together."""
        return self._cpu.most_per_deal(rules) + self._idle.most_per_deal(rules)

    def open_deals(self, count: int, rules: Rules) -> None:
        """Begin a wave of this many deals."""
        self._cpu.lend(count, rules)
        self._idle.lend(count, rules)

    def close_deals(self) -> int:
        """End the wave, and return how many of its deals are to be fined for time that was never earned."""
        fined = max(self._cpu.settle(), self._idle.settle())
        return fined if self._limits.clock else 0

    def allowance(self, decisions: int, messages: int) -> Allowance:
        """Return the time for a call with this many messages. A message is a turn, which is a decision, or a report."""
        seconds_left = _SHARE_SHOWN * self._cpu.earnings(decisions, messages)
        if not self._limits.clock:
            return Allowance(math.inf, math.inf, seconds_left)
        # A bot that always takes a little more than it is told is told less, until its bank stops falling.
        seconds_left *= min(max(self._cpu.balance / self._cpu.bank, 0), 1)
        return Allowance(
            self._cpu.available(decisions, messages), self._idle.available(decisions, messages), seconds_left
        )

    def charge(self, decisions: int, messages: int, cost: Cost) -> None:
        """Charge for a call that was answered. A failed call is free, since its work is lost with its process."""
        self._cpu.charge(decisions, messages, cost.cpu_seconds)
        self._idle.charge(decisions, messages, cost.idle_seconds)

    def time_out(self) -> None:
        """Halve the bank, so that a bot that keeps hanging is waited for less each time."""
        self.timeouts += 1
        self._cpu.bank, self._idle.bank = self._bank, self._bank + _EXTRA_IDLE_BANK_SECONDS
