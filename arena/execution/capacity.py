"""How many entries one block may hold, and for how long it should play."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from arena.bots.failures import FaultKind
from arena.limits import MB, Limits
from arena.referee.boards import ROTATIONS
from arena.referee.records import BotStats

MAX_ENTRIES = 40
BLOCK_SECONDS = 30
_LONGEST_SECONDS_FOR_STARTS = 300
_PLAY_PER_START = 10
"""Keeps starting, and the time that bots draw from their banks, to a tenth of the time."""
_GROWTH = 1.5
"""Room for a bot to pass the most that it has been seen to use."""
_REFEREE_BYTES = 250 * MB


def block_seconds(start_seconds: float, least: float = BLOCK_SECONDS) -> float:
    """How long a block of one table should play, if each of its rotations takes this long to get going."""
    return max(least, _PLAY_PER_START * ROTATIONS * start_seconds)


class Capacity:
    """Learns from what bots are seen to use. Each has a process, and its memory, for as long as its block lasts."""

    def __init__(self, jobs: int, bytes_per_job: int, limits: Limits) -> None:
        self.jobs = jobs
        self._bytes = bytes_per_job - _REFEREE_BYTES
        self._limit_bytes = limits.memory_mb * MB
        self._limits = limits
        self._bank_used: defaultdict[str, float] = defaultdict(float)
        self._seen: defaultdict[str, BotStats] = defaultdict(BotStats)

    def learn(self, stats: Mapping[str, BotStats]) -> None:
        for name, each in stats.items():
            seen = self._seen[name]
            seen.memory_bytes = max(seen.memory_bytes, each.memory_bytes)
            seen.start_seconds = each.start_seconds or seen.start_seconds
            seen.has_timed_out |= each.has_timed_out
            self._bank_used[name] = max(self._bank_used[name], _bank_used(each, self._limits))

    def hangers(self, entries: Collection[str]) -> list[str]:
        """Those of the entries that have been seen to time out."""
        return [name for name in entries if self._seen[name].has_timed_out]

    def fits(self, entries: Collection[str]) -> bool:
        return len(entries) <= MAX_ENTRIES and self._bytes_of(entries) <= self._bytes

    def shrink_below(self, entries: Collection[str]) -> None:
        """After the machine ran out of memory with a block of these."""
        self._bytes = min(self._bytes, self._bytes_of(entries)) // 2

    def seconds(self, entries: Collection[str], least: float = BLOCK_SECONDS) -> float:
        """How long a block of these entries should play."""
        start = max(self._seen[name].start_seconds for name in entries)
        # Every block brings fresh banks, so in short blocks a bot that spends them would get far more than its share.
        bank = max(self._bank_used[name] for name in entries)
        # Beyond one table, starts overlap little, since they are all computing.
        for_all = min(block_seconds(start, 0) * (len(entries) // 2 - 1), _LONGEST_SECONDS_FOR_STARTS)
        return max(block_seconds(start + bank, least), for_all)

    def _bytes_of(self, entries: Collection[str]) -> int:
        """One that has not been seen may use all that it is allowed."""
        seen = (int(_GROWTH * self._seen[name].memory_bytes) for name in entries)
        return sum(min(each or self._limit_bytes, self._limit_bytes) for each in seen)


def _bank_used(stats: BotStats, limits: Limits) -> float:
    """About how much of its bank a bot spent in each rotation of a block."""
    if stats.first_fault and stats.first_fault.kind == FaultKind.TIMEOUT.value:
        return limits.bank_seconds
    unearned = stats.cpu_seconds - stats.decisions * limits.decision_seconds
    return min(unearned / ROTATIONS, limits.bank_seconds)
