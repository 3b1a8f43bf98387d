"""The boards that are still to be played, and how they are shared out into blocks."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import groupby
from math import ceil

from arena.referee.table import Board
from arena.tournament.plan import Plan

MAX_BOARDS = 12_800
MIN_BOARDS = 8
MAX_ENTRIES = 8
"""Each has a process, and its memory, for as long as the block lasts."""
_MATCHES_SEARCHED = 2000
_FIRST_PAIRED = 480


class Backlog:
    def __init__(self, plan: Plan, unplayed: Iterable[tuple[int, range]], jobs: int) -> None:
        """`unplayed` has ranges of boards, each with its match."""
        self._plan = plan
        self._jobs = jobs
        self._queue = deque(unplayed)
        self.boards = sum(len(numbers) for _, numbers in self._queue)
        # A block starts every bot four times, so there should be as few as will keep each job busy to the end.
        rounds = max(1, ceil(self.boards / (jobs * MAX_BOARDS)))
        self._least = self._most = max(MIN_BOARDS, ceil(self.boards / (jobs * rounds)))
        self._fitted = MAX_BOARDS

    def take(self, as_many_as_fit: bool = False) -> list[Board]:
        size = self.boards if as_many_as_fit else min(self._most, max(self._least, ceil(self.boards / self._jobs)))
        if self._plan.is_paired:
            # Boards are read in order, and all that is played beyond the verdict is wasted.
            taken_so_far = self._plan.boards_per_match - self.boards
            size = min(size, self._fitted, max(_FIRST_PAIRED, taken_so_far // self._jobs))
        boards: list[Board] = []
        entries: set[int] = set()
        passed_over: list[tuple[int, range]] = []
        while self._queue and len(boards) < size and len(passed_over) < _MATCHES_SEARCHED:
            match, numbers = self._queue.popleft()
            if len(entries.union(self._plan.matches[match])) <= MAX_ENTRIES:
                entries.update(self._plan.matches[match])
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
            self._fitted = played
        elif played >= self._fitted:
            self._fitted += played // 8 + 1
        ranges = []
        for _, numbered in groupby(enumerate(boards[played:]), lambda item: (item[1].match, item[1].number - item[0])):
            run = [board for _, board in numbered]
            ranges.append((run[0].match, range(run[0].number, run[-1].number + 1)))
        self._queue.extendleft(reversed(ranges))
        self.boards += len(boards) - played
