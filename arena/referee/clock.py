"""A bot's time, for one rotation of one block."""

import math
from typing import NamedTuple

from arena.limits import MAX_BATCH, Limits

_WALL_PER_CPU_SECOND = 2
_WALL_GRACE_SECONDS = 1
_WALL_PER_CALL_SECONDS = 0.02
_WALL_PER_RESTART_SECONDS = 1
_BATCH_SECONDS = 1
_FIRST_BATCH = 8


class Allowance(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    is_cut_short: bool
    """Whether the wall time is less than the bot is due, so that a bot that runs out of it is not to blame."""


class Clock:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._bank = limits.bank_seconds
        # No single turn can rightly take this long. Waiting for a hung batch to use all its credit could take minutes.
        longest_turn = limits.bank_seconds + limits.decision_seconds
        self._patience = _wall(longest_turn + _BATCH_SECONDS)
        # Grace is given to each call, so without a total a bot could sleep through all of it every time.
        self._wall_left = self._patience + _wall(longest_turn)

    def credit(self, decisions: int) -> Allowance:
        """Add a call's time, and say how much it may use."""
        credit = decisions * self._limits.decision_seconds
        self._bank += credit
        self._wall_left += _WALL_PER_CPU_SECOND * credit + _WALL_PER_CALL_SECONDS
        if not self._limits.clock:
            return Allowance(self._bank, math.inf, False)
        due = min(_wall(self._bank), self._wall_left)
        is_cut_short = due > self._patience and not self._limits.batch_size
        return Allowance(self._bank, self._patience if is_cut_short else due, is_cut_short)

    def charge(self, cpu_seconds: float, wall_seconds: float) -> None:
        self._bank = min(max(self._bank - cpu_seconds, 0), self._limits.bank_seconds)
        self._wall_left = max(self._wall_left - wall_seconds, 0)

    def restarted(self) -> None:
        """A new process gets no CPU time, but it must be able to answer the turns that were not to blame."""
        self._wall_left += _WALL_PER_RESTART_SECONDS


def _wall(cpu_seconds: float) -> float:
    return _WALL_PER_CPU_SECOND * cpu_seconds + _WALL_GRACE_SECONDS


class BatchSize:
    """How many turns of one kind to send at once: a few at first, and then about a second's worth."""

    def __init__(self, fixed: int | None) -> None:
        self._is_fixed = fixed is not None
        self.turns = fixed or _FIRST_BATCH

    def learn(self, turns: int, seconds: float) -> None:
        # A small batch that was quick says nothing, since the cost of the call itself outweighs its turns.
        if not self._is_fixed and (turns == self.turns or seconds > _BATCH_SECONDS):
            self.turns = min(MAX_BATCH, max(1, int(turns * _BATCH_SECONDS / max(seconds, _BATCH_SECONDS / 4))))
