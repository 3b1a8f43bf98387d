"""One deal while it is being played."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.bots.failures import BotFailure
from arena.protocol.writing import TurnWriter
from arena.referee.boards import Layout, Seating, Secrets
from arena.referee.records import DealRecord, Fault
from arena.rules import Rules, Seat, substitute

NOBODY = ""
"""In place of an entry, at a seat for which no bot is started."""


class Board(NamedTuple):
    """One board of a match, and who is to play it."""

    match: int
    number: int
    key: bytes
    entries: tuple[str, ...]
    """The match's four entries, or a comparison's five."""
    layout: Layout | None = None
    """By default, the one that the key gives."""
    seating: Seating = Seating.ROTATIONS

    @property
    def cards(self) -> Layout:
        return self.layout or Layout.of(self.key)

    def seated(self, rotation: int) -> tuple[str, ...]:
        """The entries at N, E, S and W."""
        order = self.seating.places(self.number, rotation, self.layout.seat if self.layout else None)
        return tuple([self.entries[place] for place in order])


class DealtBoard:
    """All that a board's four rotations have in common."""

    __slots__ = ("board", "deal", "layout", "secrets")

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board = board
        self.layout = board.cards
        self.deal = self.layout.deal(board.number, rules)
        self.secrets = Secrets(board.key)


class LiveDeal:
    """One rotation of a board while it is being played."""

    __slots__ = (
        "_dealt",
        "_faults",
        "_moves",
        "_notes",
        "_secrets",
        "_writer",
        "board",
        "deal",
        "is_on_record",
        "rotation",
        "seated",
    )

    def __init__(self, dealt: DealtBoard, rotation: int, seated: Sequence[str] = ()) -> None:
        self._dealt, self._secrets = dealt, dealt.secrets
        self.board = dealt.board
        self.rotation = rotation
        self.seated = seated or dealt.board.seated(rotation)
        """The entries at N, E, S and W."""
        self.deal = dealt.deal.copy()
        self._writer = TurnWriter(self.deal, dealt.secrets.deal_ids(0))
        self.is_on_record = False
        """Whether it is following an earlier deal."""
        self._moves = bytearray()
        self._faults: list[Fault] = []
        self._notes: list[tuple[int, str]] = []

    def catch_up(self) -> None:
        """Make the moves for which no bot need be asked, since the record has them."""

    def turn(self) -> bytes:
        seat = self.deal.to_move
        assert seat is not None
        return self._writer.turn(seat, self._secrets.turn_seed(seat, len(self._moves)))

    def report(self, seat: Seat) -> bytes:
        return self._writer.finished(seat)

    def move(self, move: int) -> None:
        """Raises `IllegalMove`, and then changes nothing."""
        self.deal.apply_id(move)
        self._moves.append(move)

    def note(self, text: str) -> None:
        """Keep a note with the move just made."""
        self._notes.append((len(self._moves) - 1, text))

    def fine(self, seat: Seat, failure: BotFailure) -> None:
        """Record a fault against the move just made, which stands."""
        self._faults.append(Fault(len(self._moves) - 1, seat, failure.kind.value, substituted=False))

    def substitute(self, failure: BotFailure) -> None:
        assert self.deal.to_move is not None
        self._faults.append(Fault(len(self._moves), self.deal.to_move, failure.kind.value, substituted=True))
        self.move(substitute(self.deal))

    def redeal(self) -> bool:
        """Go on to a goulash, if one follows."""
        if not self.deal.goulash_follows:
            return False
        self.deal = self._dealt.layout.goulash(self.deal)
        self._writer = TurnWriter(self.deal, self._secrets.deal_ids(len(self.deal.thrown_in)))
        return True

    def follow(self, moves: bytes) -> None:
        """Make the first moves of a recorded deal."""
        for move in moves:
            self.move(move)
            self.redeal()

    def record(self) -> DealRecord:
        deal = self.deal
        faults, notes = tuple(self._faults), tuple(self._notes)
        return DealRecord(bytes(self._moves), deal.contract, deal.bidders, deal.chips, faults, notes)
