"""The boards of a schedule that are still to be played, and how they are shared out into blocks."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby
from math import ceil

from arena.referee.live_deal import Board
from arena.results.plan import Plan

MAX_BOARDS = 14_000
"""Enough for a whole group of a large schedule, at the usual length of a match."""
MIN_BOARDS = 8
_MATCHES_SEARCHED = 2000


class Backlog:
    """Keeps the schedule's order, in which matches among the same entries come together."""

    def __init__(self, plan: Plan, unplayed: Iterable[tuple[int, range]], jobs: int) -> None:
        """`unplayed` has ranges of boards, each with its match."""
        self._plan = plan
        self._jobs = jobs
        self._queue = deque(unplayed)
        self.boards = sum(len(numbers) for _, numbers in self._queue)
        # A block starts every bot four times, so there should be as few as will keep each job busy to the end.
        self._least = max(MIN_BOARDS, ceil(self.boards / jobs))

    @property
    def block_size(self) -> int:
        """How many boards the next block should have."""
        return min(MAX_BOARDS, max(self._least, ceil(self.boards / self._jobs)))

    def take(self, size: int, fits: Callable[[Collection[str]], bool], waiting: Collection[str] = ()) -> list[Board]:
        """Up to `size` boards, with no entry that is `waiting`. The entries of its first match always fit."""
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
        """Take back those of a block's boards that follow the first `played`."""
        if 0 < played < len(boards):
            # The bots are slow, so their starts matter less than having all jobs finish together.
            self._least = max(MIN_BOARDS, played // 4)
        ranges = []
        for _, numbered in groupby(enumerate(boards[played:]), lambda item: (item[1].match, item[1].number - item[0])):
            run = [board for _, board in numbered]
            ranges.append((run[0].match, range(run[0].number, run[-1].number + 1)))
        self._queue.extendleft(reversed(ranges))
        self.boards += len(boards) - played
