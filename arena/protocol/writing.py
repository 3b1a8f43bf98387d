"""Writing a seat's view of a deal straight to protobuf's wire form.

Building message objects would cost more than all the rest of refereeing. Every enum is below 128, so a packed list of
cards is one byte a card, and a message is just its fields one after another.

On the wire an enum is one more than its id. So all the lists of a turn are joined as ids, and one `translate` raises
every byte by one. The headers between the lists are lowered by one beforehand, so that they come out right.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from arena.protocol import bot_pb2 as pb
from arena.rules import SEATS, Auction, Deal, Phase, Seat, Suit
from arena.rules.knowledge import PLUS_ONE

_LOWERED = b"\xff" + bytes(range(255))
_PLAY = Phase.PLAY


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _headers(field: int, longest: int) -> list[bytes]:
    """Return the tag and length that open `field`, for each length that the field can have."""
    return [_varint(field << 3 | 2) + _varint(length) for length in range(longest + 1)]


def _lowered_headers(field: int, longest: int) -> list[bytes]:
    return [header.translate(_LOWERED) for header in _headers(field, longest)]


_HAND = _lowered_headers(pb.Turn.HAND_FIELD_NUMBER, 13)
_PLAYED = _lowered_headers(pb.Turn.PLAYED_FIELD_NUMBER, 52)
_PLAYED_BY = _lowered_headers(pb.Turn.PLAYED_BY_FIELD_NUMBER, 52)
_OPEN_HAND = _lowered_headers(pb.Turn.OPEN_HAND_FIELD_NUMBER, 13)
_LEGAL = [_lowered_headers(getattr(pb.Turn, f"LEGAL_{kind}_FIELD_NUMBER"), 13) for kind in ("CALLS", "TRUMPS", "CARDS")]
"""These are the headers of the list of legal moves, by phase. There is no such list once the deal is over."""
_LEGAL.append([b""])
_SEED = _varint(pb.Turn.SEED_FIELD_NUMBER << 3 | 5)
_DEAL_ID = _varint(pb.Turn.DEAL_ID_FIELD_NUMBER << 3 | 1)
# Turns, finished deals and a finished deal's view are each field 1 of the message that holds them.
_FIRST_FIELD = _headers(1, 511)


class TurnWriter:
    """A turn writer writes the turns of one deal as the deal goes on, and reuses the parts that no longer change."""

    __slots__ = ("_auction", "_deal", "_may_open", "_openings", "_settled")

    def __init__(self, deal: Deal, deal_ids: Sequence[bytes]) -> None:
        """Begin to follow a deal. `deal_ids` has eight bytes for each seat."""
        self._deal = deal
        self._openings = tuple(
            _DEAL_ID + deal_ids[seat] + _place(seat, deal.dealer, deal.turned) + _thrown_in(deal, seat)
            for seat in SEATS
        )
        self._auction = b""
        self._settled = False
        self._may_open = False

    def turn(self, seat: Seat, seed: bytes) -> bytes:
        """Return what `seat` knows and must now decide, as one item of a request. `seed` is four bytes."""
        deal = self._deal
        if not self._settled:
            self._auction = _auction(deal.auction, deal.trump)
            self._settled = deal.phase is _PLAY
            self._may_open = deal.trump is None
        hand, played, legal = deal.hand_ids[seat], deal.played_ids, deal.legal_ids
        count = len(played)
        lists = [_HAND[len(hand)], hand, _PLAYED[count], played, _PLAYED_BY[count], deal.player_ids]
        lists += _LEGAL[deal.phase][len(legal)], legal
        if self._may_open and (open_seat := deal.open_seat):
            lists += _OPEN_HAND[len(deal.hand_ids[open_seat])], deal.hand_ids[open_seat]
        raised = b"".join(lists).translate(PLUS_ONE)
        body = b"".join((self._openings[seat], self._auction, _tricks(deal.tricks), raised, _SEED, seed))
        return _FIRST_FIELD[len(body)] + body

    def finished(self, seat: Seat) -> bytes:
        """Return the end of the deal as `seat` saw it, as one item of a report."""
        assert self._deal.is_over
        body = self.turn(seat, bytes(4)) + pb.FinishedDeal(chips=self._deal.chips).SerializeToString()
        return _FIRST_FIELD[len(body)] + body


def write_request(items: Iterable[bytes], seconds_left: float) -> bytes:
    """Return a request that holds these items. Every method but the handshake has a request of this one shape."""
    return b"".join(items) + pb.PlayRequest(clock={"seconds_left": seconds_left}).SerializeToString()


@cache
def _tricks(tricks: tuple[int, ...]) -> bytes:
    return _fields(tricks=tricks)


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
