"""This module holds a board before it is played, and one deal of it while it is being played."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.bots.failures import BotFailure
from arena.protocol.writing import TurnWriter
from arena.referee.boards import Layout, Seating, Secrets
from arena.referee.records import DealRecord, Fault
from arena.rules import Rules, Seat, substitute

NOBODY = ""
"""This name stands in for an entry at a seat for which no bot is started."""


class Board(NamedTuple):
    """A board is one layout of the cards in a match, with the entries that are to play it."""

    match: int
    number: int
    key: bytes
    entries: tuple[str, ...]
    """These are the match's four entries, or a comparison's five."""
    layout: Layout | None = None
    """If a layout is given, it is used in place of the layout that the key gives."""
    seating: Seating = Seating.ROTATIONS

    @property
    def cards(self) -> Layout:
        """Return the layout that is played, whether it was given or comes from the key."""
        return self.layout or Layout.of(self.key)

    def seated(self, rotation: int) -> tuple[str, ...]:
        """Return the entries at N, E, S and W in this rotation."""
        order = self.seating.places(self.number, rotation, self.layout.seat if self.layout else None)
        return tuple([self.entries[place] for place in order])


class DealtBoard:
    """A dealt board holds all that a board's rotations have in common, so that it is worked out only once."""

    __slots__ = ("board", "deal", "layout", "secrets")

    def __init__(self, board: Board, rules: Rules) -> None:
        self.board = board
        self.layout = board.cards
        self.deal = self.layout.deal(board.number, rules)
        self.secrets = Secrets(board.key)


class LiveDeal:
    """A live deal is one rotation of a board while it is being played, through any goulashes.

    It wraps the rules' `Deal`, writes the messages for the bots, and collects the moves, faults and notes for the
    record.
    """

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
        """These are the entries at N, E, S and W."""
        self.deal = dealt.deal.copy()
        self._writer = TurnWriter(self.deal, dealt.secrets.deal_ids(0))
        self.is_on_record = False
        """Whether the deal is a branch that is still following its record."""
        self._moves = bytearray()
        self._faults: list[Fault] = []
        self._notes: list[tuple[int, str]] = []

    def catch_up(self) -> None:
        """Make the moves for which no bot need be asked, since a record has them. Only a branch has such moves."""

    def turn(self) -> bytes:
        """Return the message that asks the seat to move for its move."""
        seat = self.deal.to_move
        assert seat is not None
        return self._writer.turn(seat, self._secrets.turn_seed(seat, len(self._moves)))

    def report(self, seat: Seat) -> bytes:
        """Return the message that tells a seat how the deal ended."""
        return self._writer.finished(seat)

    def move(self, move: int) -> None:
        """Make the move with this id. An illegal move raises `IllegalMove`, and changes nothing."""
        self.deal.apply_id(move)
        self._moves.append(move)

    def note(self, text: str) -> None:
        """Keep a note with the move just made."""
        self._notes.append((len(self._moves) - 1, text))

    def fine(self, seat: Seat, failure: BotFailure) -> None:
        """Record a fault against the move just made, which stands."""
        self._faults.append(Fault(len(self._moves) - 1, seat, failure.kind.value, substituted=False))

    def substitute(self, failure: BotFailure) -> None:
        """Record a fault against the seat to move, and make the substitute's move for it."""
        assert self.deal.to_move is not None
        self._faults.append(Fault(len(self._moves), self.deal.to_move, failure.kind.value, substituted=True))
        self.move(substitute(self.deal))

    def redeal(self) -> bool:
        """Go on to a goulash if one follows, and return whether one did."""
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
        """Return the record of the deal so far."""
        deal = self.deal
        faults, notes = tuple(self._faults), tuple(self._notes)
        return DealRecord(bytes(self._moves), deal.contract, deal.bidders, deal.chips, faults, notes)
