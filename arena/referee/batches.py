"""How many turns to put to a bot in one call."""

from arena.limits import MAX_BATCH
from arena.referee.clock import BATCH_SECONDS
from arena.rules import Phase

_FIRST_BATCH = 8
_REPORTS_PER_CALL = 64
_MOST_GROWTH = 4


class Ceiling:
    """The largest batch that an entry may be sent, for a whole block."""

    def __init__(self) -> None:
        self.size = MAX_BATCH

    def lower(self) -> None:
        """A batch that is cut short costs the bot nothing, so there must be few: five lead to single turns."""
        self.size = max(1, self.size // _MOST_GROWTH)


class BatchSizes:
    """For each kind of turn: a few at first, and then about a second's worth."""

    def __init__(self, fixed: int | None, ceiling: Ceiling) -> None:
        self._is_fixed = fixed is not None
        self._turns = dict.fromkeys(Phase, fixed or _FIRST_BATCH)
        self.ceiling = ceiling

    def turns(self, phase: Phase) -> int:
        return min(self._turns[phase], self.ceiling.size)

    @property
    def reports(self) -> int:
        return min(_REPORTS_PER_CALL, self.ceiling.size)

    def learn(self, phase: Phase, turns: int, seconds: float) -> None:
        # A small batch that was quick says nothing, since the cost of the call itself outweighs its turns.
        if not self._is_fixed and (turns == self.turns(phase) or seconds > BATCH_SECONDS):
            self._turns[phase] = max(1, int(turns * BATCH_SECONDS / max(seconds, BATCH_SECONDS / _MOST_GROWTH)))
