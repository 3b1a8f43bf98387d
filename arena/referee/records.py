"""What is kept of the play."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from arena.referee.boards import ARMS, Layout, places
from arena.rules import FINE, Deal, Rules


class Fault(NamedTuple):
    move: int
    """An index into the deal's moves."""
    seat: int
    kind: str
    substituted: bool
    """False when the bot made the move itself, after a failure that no one turn repeated."""


class DealRecord(NamedTuple):
    moves: bytes
    """The id of every call, choice of trumps and card, running on through any goulashes."""
    contract: int | None
    bidders: tuple[int, ...]
    chips: tuple[int, ...]
    """For N, E, S and W, before fines."""
    faults: tuple[Fault, ...] = ()
    notes: tuple[tuple[int, str], ...] = ()
    """Each with the index of its move."""

    def score(self, seat: int) -> int:
        """A seat's chips, less any fine."""
        return self.chips[seat] - FINE * any(fault.seat == seat for fault in self.faults)


class BoardRecord(NamedTuple):
    match: int
    number: int
    layout: Layout
    deals: tuple[DealRecord, ...]
    """One for each rotation, or for each arm of a comparison."""

    def places(self, rotation: int) -> tuple[int, ...]:
        return places(self.number, rotation, len(self.deals) == ARMS)

    def positions(self, rotation: int, rules: Rules) -> Iterator[tuple[Deal, int]]:
        """The deal before each move, with that move, which is then made on it. Raises `IllegalMove` on a bad record."""
        deal = self.layout.deal(self.number, rules)
        for move in self.deals[rotation].moves:
            if deal.to_move is None and deal.goulash_follows:
                deal = self.layout.goulash(deal)
            yield deal, move
            deal.apply_id(move)

    def replay(self, rotation: int, rules: Rules) -> list[Deal]:
        """The deal at its end, followed by any goulashes."""
        return list(dict.fromkeys(deal for deal, _ in self.positions(rotation, rules)))


class FirstFault(NamedTuple):
    match: int
    board: int
    rotation: int
    kind: str
    summary: str
    evidence: str


@dataclass
class Conduct:
    """How an entry behaved in one block. Unlike the deals, this differs from run to run."""

    decisions: int = 0
    cpu_seconds: float = 0
    start_seconds: float = 0
    """The longest that it took to start."""
    memory_bytes: int = 0
    """The most that it was seen to use."""
    first_fault: FirstFault | None = None

    def absorb(self, other: "Conduct") -> None:
        self.decisions += other.decisions
        self.cpu_seconds += other.cpu_seconds
        self.start_seconds = max(self.start_seconds, other.start_seconds)
        self.memory_bytes = max(self.memory_bytes, other.memory_bytes)
        self.first_fault = min(filter(None, (self.first_fault, other.first_fault)), default=None)
