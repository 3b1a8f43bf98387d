"""A batch is the turns that are put to a bot in one call. This module chooses how many it holds."""

from arena.limits import MAX_BATCH
from arena.rules import Phase

BATCH_SECONDS = 1
"""A call is meant to take about this long."""
REPORTS_PER_CALL = 64
HANGERS_BATCH = 8
"""A bot that has timed out before gets batches of this size.

The size is small because a hung call is waited for as long as all its turns could rightly take.
"""
_MOST_GROWTH = 8
"""One quick batch can raise the size to at most this many times the turns that it held."""


class BatchSizes:
    """This keeps the size of one bot's next batch of each kind of turn, which grows until a batch takes a second.

    The first batch is a single turn, so that a bot that can never answer is waited for only as long as one turn may
    take. If a `fixed` size is given, every batch has that size.
    """

    def __init__(self, fixed: int | None) -> None:
        self._is_fixed = fixed is not None
        self._turns = dict.fromkeys(Phase, fixed or 1)

    def turns(self, phase: Phase) -> int:
        """Return the most turns that the next batch in this phase may hold."""
        return self._turns[phase]

    def learn(self, phase: Phase, turns: int, seconds: float) -> None:
        """Adjust the size, given that a batch of `turns` has just taken `seconds`."""
        if not self._is_fixed:
            fitting = int(turns * BATCH_SECONDS / max(seconds, BATCH_SECONDS / _MOST_GROWTH))
            # A small batch that was quick is no reason to shrink, since the cost of the call outweighs its turns.
            least = 1 if seconds > BATCH_SECONDS else self._turns[phase]
            self._turns[phase] = min(max(fitting, least), MAX_BATCH)
