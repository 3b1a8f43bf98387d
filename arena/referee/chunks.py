"""A chunk is some consecutive boards of one match, packed for storage. This module packs and unpacks chunks."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import add
from typing import Annotated, NamedTuple, TypeVar

from pydantic import FailFast, Field, TypeAdapter

from arena.json_size import has_more_values
from arena.ratings.tally import Tally
from arena.referee.boards import Layout, Seating
from arena.referee.records import BoardRecord, DealRecord, Fault
from arena.rules import FINE, Contract

MAX_BOARDS = 250
MAX_UNPACKED_BYTES = 64 * 1024 * 1024
_COMPRESSION = 4
"""This level of zlib is nearly as small as the default, and twice as quick."""
_MOST_VALUES_PER_BOARD = 5000
"""This many JSON values are enough for four deals with a note and two faults on every move."""

T = TypeVar("T")
_Several = Annotated[tuple[T, ...], FailFast()]
_Index = Annotated[int, Field(ge=0)]
_Seat = Annotated[int, Field(ge=0, le=3)]
_Contract = Annotated[int, Field(ge=min(Contract).value, le=max(Contract).value)]
_Sum = Annotated[int, Field(gt=-(2**62), lt=2**62)]
_DealRow = tuple[
    str,
    _Contract | None,
    _Several[_Seat],
    tuple[_Sum, _Sum, _Sum, _Sum],
    _Several[tuple[_Index, _Seat, str, bool]],
    _Several[tuple[_Index, str]],
]
_BoardRow = Annotated[
    tuple[str, _Several[int], _Several[_DealRow]] | tuple[str, _Several[int], _Several[_DealRow], _Seat, _Seat | None],
    Field(union_mode="left_to_right"),
]
_BOARDS = TypeAdapter(_Several[_BoardRow])
_TOTALS = TypeAdapter(tuple[_Sum, _Several[_Sum], _Several[_Sum], _Several[_Sum], _Several[_Sum]])


@dataclass(frozen=True)
class Totals:
    """Totals are the sums over some boards of a match. They hold all that the standings need, so no deal need be read.

    `tally` sums each entry's chips, followed by each entry's fines. `bid` and `made` count contracts. All are in the
    order of the match's entries.
    """

    tally: Tally
    bid: tuple[int, ...]
    made: tuple[int, ...]

    @staticmethod
    def of(boards: Sequence[BoardRecord]) -> "Totals":
        """Add up some boards of one match."""
        entries = boards[0].seating.entry_count
        scores, bid, made = [], [0] * entries, [0] * entries
        for board in boards:
            score = [0] * (2 * entries)
            for rotation, deal in enumerate(board.deals):
                place_at = board.places(rotation)
                for place, chips in zip(place_at, deal.chips, strict=True):
                    score[place] += chips
                for seat in deal.bidders:
                    bid[place_at[seat]] += 1
                    made[place_at[seat]] += deal.chips[seat] > 0
                for seat in {fault.seat for fault in deal.faults}:
                    score[entries + place_at[seat]] += FINE
            scores.append(score)
        return Totals(Tally.of(scores), tuple(bid), tuple(made))

    @property
    def fines(self) -> tuple[int, ...]:
        return self.tally.sums[len(self.bid) :]

    def __add__(self, other: "Totals") -> "Totals":
        bid, made = map(add, self.bid, other.bid), map(add, self.made, other.made)
        return Totals(self.tally + other.tally, tuple(bid), tuple(made))

    def to_json(self) -> str:
        return _json([self.tally.boards, self.tally.sums, self.tally.products, self.bid, self.made])

    @staticmethod
    def from_json(text: str) -> "Totals":
        boards, sums, products, bid, made = _TOTALS.validate_json(text)
        return Totals(Tally(boards, sums, products), bid, made)


class Chunk(NamedTuple):
    """A chunk is one row of the store: boards from number `first` on, with their totals as JSON and their packed
    records.
    """

    match: int
    first: int
    boards: int
    totals: str
    records: bytes

    def unpack(self) -> list[BoardRecord]:
        """Return the chunk's boards.

        Results may come from anyone, so any part of the wrong kind raises `ValueError`.
        """
        text = zlib.decompressobj().decompress(self.records, MAX_UNPACKED_BYTES)
        if has_more_values(text, min(self.boards, MAX_BOARDS) * _MOST_VALUES_PER_BOARD):
            raise ValueError("a chunk holds more than its boards can")
        return [_board(self.match, number, row) for number, row in enumerate(_BOARDS.validate_json(text), self.first)]


def pack(boards: Sequence[BoardRecord]) -> Iterator[Chunk]:
    """Pack boards into chunks.

    A chunk ends with its match, at a gap in the numbers, or at a multiple of `MAX_BOARDS`.
    """

    def chunk_of(numbered: tuple[int, BoardRecord]) -> tuple[int, int, int]:
        index, board = numbered
        return board.match, board.number // MAX_BOARDS, board.number - index

    for _, numbered in groupby(enumerate(boards), chunk_of):
        group = [board for _, board in numbered]
        records = zlib.compress(_json([_row(board) for board in group]).encode(), _COMPRESSION)
        yield Chunk(group[0].match, group[0].number, len(group), Totals.of(group).to_json(), records)


def _row(board: BoardRecord) -> list[object]:
    pack, cuts, dealer, seat = board.layout
    deals = [[deal.moves.hex(), *deal[1:]] for deal in board.deals]
    return [pack.hex(), list(cuts), deals, *([] if dealer is None else [dealer, seat])]


def _board(match: int, number: int, row: _BoardRow) -> BoardRecord:
    layout = Layout(bytes.fromhex(row[0]), bytes(row[1]), *row[3:])
    deals = tuple(map(_deal, row[2]))
    # The seating is not stored, since only a comparison's boards have two deals.
    seating = Seating.ARMS if len(deals) == Seating.ARMS.deals_per_board else Seating.ROTATIONS
    return BoardRecord(match, number, layout, deals, seating)


def _deal(row: _DealRow) -> DealRecord:
    moves, contract, bidders, chips, faults, notes = row
    return DealRecord(bytes.fromhex(moves), contract, bidders, chips, tuple([Fault(*each) for each in faults]), notes)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
