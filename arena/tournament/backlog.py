"""The boards of a schedule that are still to be played, and how they are shared out into blocks."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from math import ceil

from arena.referee.live_deal import Board
from arena.results.plan import Plan

MAX_BOARDS = 14_000
"""A block has at most this many boards.

That is enough for a whole group of a large field (see `schedule.GROUP`), if the matches are of the usual length.
"""
MIN_BOARDS = 8
"""`Backlog.block_size` is never less than this.

A block still has fewer boards if no more are left or fit with its entries, or if its format asks for fewer. A lack of
time can then cut the block further, down to `FIRST_WAVE` in `referee/waves.py`.
"""
_MATCHES_SEARCHED = 2000
"""Once a block has some boards, the search for more ends when this many matches have been passed over."""


class Backlog:
    """A Backlog is a queue of unplayed boards. It keeps the schedule's order, which keeps groups together."""

    def __init__(self, plan: Plan, unplayed: Iterable[tuple[int, range]], jobs: int) -> None:
        """Queue the `unplayed` ranges of boards, each given with its match. `jobs` blocks can be played at once."""
        self._plan = plan
        self._jobs = jobs
        self._queue = deque(unplayed)
        self.boards = sum(len(numbers) for _, numbers in self._queue)
        # A block starts every bot four times, so blocks should be as few as will keep each worker busy to the end.
        self._least = max(MIN_BOARDS, ceil(self.boards / jobs))

    @property
    def block_size(self) -> int:
        """How many boards the next block should have."""
        return min(MAX_BOARDS, max(self._least, ceil(self.boards / self._jobs)))

    def take(self, size: int, fits: Callable[[Collection[str]], bool], waiting: Collection[str] = ()) -> list[Board]:
        """Remove and return up to `size` boards for one block, leaving out the matches of any entry that is `waiting`.

        The first match is always taken. A later match is taken only if `fits` allows the entries that it would add.
        """
        boards: list[Board] = []
        entries: set[str] = set()
        passed_over: list[tuple[int, range]] = []
        while self._queue and len(boards) < size and (not boards or len(passed_over) < _MATCHES_SEARCHED):
            match, numbers = self._queue.popleft()
            names = set(self._plan.names(match))
            if names.isdisjoint(waiting) and (not entries or names <= entries or fits(entries | names)):
                entries |= names
                taken = numbers[: size - len(boards)]
                boards += self._plan.boards(match, taken)
                numbers = numbers[len(taken) :]
            if numbers:
                passed_over.append((match, numbers))
        self._queue.extendleft(reversed(passed_over))
        self.boards -= len(boards)
        return boards

    def give_back(self, boards: Sequence[Board], played: int) -> None:
        """Put the unplayed boards of a block back at the front of the queue. The first `played` boards were played."""
        if 0 < played < len(boards):
            # The block ran out of time, so its bots are slow. Smaller blocks cost more starts, but with slow bots that
            # matters less than having all workers finish together.
            self._least = max(MIN_BOARDS, played // 4)
        ranges = []
        # Consecutive boards of one match have the same difference between their number and their place in the list.
        for _, numbered in groupby(enumerate(boards[played:]), lambda item: (item[1].match, item[1].number - item[0])):
            run = [board for _, board in numbered]
            ranges.append((run[0].match, range(run[0].number, run[-1].number + 1)))
        self._queue.extendleft(reversed(ranges))
        self.boards += len(boards) - played
