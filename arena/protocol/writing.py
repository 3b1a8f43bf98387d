"""A seat's view of a deal, written straight to protobuf's wire form.

Building message objects would cost more than all the rest of refereeing. Every enum is below 128, so a packed list of
cards is one byte a card, and a message is just its fields one after another.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from arena.protocol import bot_pb2 as pb
from arena.rules import SEATS, Auction, Deal, Phase, Seat, Suit

_TO_WIRE = bytes(range(1, 256)) + b"\0"
_PLAY = Phase.PLAY


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _headers(field: int, longest: int) -> list[bytes]:
    """The tag and length that open `field`, for each length that it can have."""
    return [_varint(field << 3 | 2) + _varint(length) for length in range(longest + 1)]


_HAND = _headers(pb.Turn.HAND_FIELD_NUMBER, 13)
_PLAYED = _headers(pb.Turn.PLAYED_FIELD_NUMBER, 52)
_PLAYED_BY = _headers(pb.Turn.PLAYED_BY_FIELD_NUMBER, 52)
_TRICKS = _headers(pb.Turn.TRICKS_FIELD_NUMBER, 4)[4]
_OPEN_HAND = _headers(pb.Turn.OPEN_HAND_FIELD_NUMBER, 13)
_LEGAL = [
    _headers(field, 13)
    for field in (pb.Turn.LEGAL_CALLS_FIELD_NUMBER, pb.Turn.LEGAL_TRUMPS_FIELD_NUMBER, pb.Turn.LEGAL_CARDS_FIELD_NUMBER)
]
_SEED = _varint(pb.Turn.SEED_FIELD_NUMBER << 3 | 5)
_DEAL_ID = _varint(pb.Turn.DEAL_ID_FIELD_NUMBER << 3 | 1)
# Turns, finished deals and a finished deal's view are each field 1 of the message that holds them.
_FIRST_FIELD = _headers(1, 511)


class TurnWriter:
    """Writes the turns of one deal as it goes on."""

    __slots__ = ("_auction", "_deal", "_may_open", "_openings", "_settled")

    def __init__(self, deal: Deal, deal_ids: Sequence[bytes]) -> None:
        """`deal_ids` has eight bytes for each seat."""
        self._deal = deal
        self._openings = [
            _DEAL_ID + deal_ids[seat] + _place(seat, deal.dealer, deal.turned) + _thrown_in(deal, seat)
            for seat in SEATS
        ]
        self._auction = b""
        self._settled = False
        self._may_open = False

    def turn(self, seat: Seat, seed: bytes) -> bytes:
        """The decision that `seat` must make now, as one item of a request. `seed` is four bytes."""
        legal = self._deal.legal_ids
        return self._view(seat, _SEED + seed + _LEGAL[self._deal.phase][len(legal)] + legal.translate(_TO_WIRE))

    def finished(self, seat: Seat) -> bytes:
        """The end of the deal as `seat` saw it, as one item of a report."""
        body = self._view(seat, b"") + pb.FinishedDeal(chips=self._deal.chips).SerializeToString()
        return _FIRST_FIELD[len(body)] + body

    def _view(self, seat: Seat, decision: bytes) -> bytes:
        deal = self._deal
        if not self._settled:
            self._auction = _auction(deal.auction, deal.trump)
            self._settled = deal.phase is _PLAY
            self._may_open = deal.trump is None
        hand, count = deal.hand_ids[seat], len(deal.played_ids)
        body = b"".join(
            (
                self._openings[seat],
                self._auction,
                _HAND[len(hand)],
                hand.translate(_TO_WIRE),
                _PLAYED[count],
                deal.played_ids.translate(_TO_WIRE),
                _PLAYED_BY[count],
                deal.player_ids.translate(_TO_WIRE),
                _TRICKS,
                bytes(deal.tricks),
                decision,
            )
        )
        if self._may_open and (open_seat := deal.open_seat):
            shown = deal.hand_ids[open_seat]
            body += _OPEN_HAND[len(shown)] + shown.translate(_TO_WIRE)
        return _FIRST_FIELD[len(body)] + body


def write_request(items: Iterable[bytes], seconds_left: float) -> bytes:
    """A request for any call but the handshake: they all have the same shape."""
    return b"".join(items) + pb.PlayRequest(clock={"seconds_left": seconds_left}).SerializeToString()


@lru_cache(maxsize=4 * 4 * 52)
def _place(seat: int, dealer: int, turned: int) -> bytes:
    return _fields(seat=seat + 1, dealer=dealer + 1, turned=turned + 1)


@lru_cache(maxsize=1 << 14)
def _auction(auction: Auction, trump: Suit | None) -> bytes:
    return _fields(
        calls=[call + 1 for _, call in auction.calls],
        callers=[seat + 1 for seat, _ in auction.calls],
        contract=auction.contract and auction.contract + 1,
        bidders=[seat + 1 for seat in auction.bidders],
        trump=trump and trump + 1,
    )


def _thrown_in(deal: Deal, seat: Seat) -> bytes:
    if not deal.thrown_in:
        return b""
    return _fields(thrown_in=[{"cards": [card + 1 for card in hands[seat]]} for hands in deal.thrown_in])


def _fields(**fields: object) -> bytes:
    return pb.Turn(**fields).SerializeToString()  # type: ignore[arg-type]
