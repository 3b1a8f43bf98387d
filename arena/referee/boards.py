"""This module derives a board's cards, deal ids and turn seeds from the run's seed, and says who sits where.

Stored results are checked against these functions, so they may never change within a format version. They use only
hashes, because `random` may change between versions of Python.
"""

import hmac
import secrets
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from hashlib import shake_256
from itertools import permutations
from typing import NamedTuple

from arena.rules import PACK, SEATS, Deal, Rules, Seat
from arena.rules.dealing import GOULASH_CUTS, MAX_GOULASHES, PACKETS

ROTATIONS = 4
PAIRED_CYCLE = 24
"""A comparison takes this many boards to try each seat, counted from the dealer, in each order round the table."""

# Rotation alone would keep the same neighbours, so boards cycle through the six ways to sit round a table.
_CIRCLES = [(0, *others) for others in permutations((1, 2, 3))]
_PLACES = [[circle[4 - turn :] + circle[: 4 - turn] for turn in range(ROTATIONS)] for circle in _CIRCLES]
# Three auctions that are thrown in, a last one, the trumps and 52 cards come to fewer moves than this.
_MOST_MOVES = 92
_ID_BYTES, _SEED_BYTES = 8, 4
_SEEDS_START = _ID_BYTES * (MAX_GOULASHES + 1)


def new_seed() -> str:
    """Return a seed for a run, which nobody can guess."""
    return secrets.token_hex(16)


def board_key(seed: str, match: int, board: int) -> bytes:
    """Return the key from which all of one board's randomness comes. A key betrays neither the seed nor other keys."""
    return hmac.digest(seed.encode(errors="surrogateescape"), f"board {match} {board}".encode(), "sha256")


def dealer_of(board: int) -> Seat:
    """Return the dealer of the board with this number. West deals board 0, and the deal passes to the left."""
    return SEATS[(Seat.W + board) % 4]


class Seating(Enum):
    """A seating says how often each board of a match is played, and who sits where each time.

    An entry's *place* is its index in the match's list of entries.
    """

    ROTATIONS = (4, 4, 4, 4)
    """Four entries play the board four times, and all move one seat to the left each time."""
    ARMS = (1, 1, 2, 2, 2)
    """A comparison lists the new bot, the old bot and three opponents, and plays the board twice.

    The new bot plays the first arm, and the old bot takes the same seat in the second. The opponents do not move.
    """

    def __init__(self, *deals_by_place: int) -> None:
        self.deals_by_place = deals_by_place
        """How many of a board's deals the entry at each place plays."""
        self.entry_count = len(deals_by_place)
        self.deals_per_board = max(deals_by_place)

    def places(self, board: int, rotation: int, seat: int | None = None) -> tuple[int, ...]:
        """Return the places of the entries at N, E, S and W in one rotation, or one arm, of a board.

        The two bots of a comparison take each seat in turn as the boards go by, unless `seat` is given.
        """
        if self is Seating.ROTATIONS:
            return _PLACES[board % len(_PLACES)][rotation]
        circle = _PLACES[board // 4 % len(_PLACES)]
        order = circle[board // PAIRED_CYCLE % 4 if seat is None else seat]
        # Place 0 goes to this arm's bot, and the opponents are listed after both bots.
        return tuple(place + 1 if place else rotation for place in order)


class Layout(NamedTuple):
    """A layout says how a board's cards lie before they are dealt."""

    pack: bytes
    """These are the card ids after the shuffle and the cut, top card first."""
    cuts: bytes
    """These are the depths of the cuts, one for each goulash that may follow."""
    dealer: int | None = None
    """This is the dealer of a board that a person has set. If it is None, the board's number decides."""
    seat: int | None = None
    """This is the seat of the two compared bots, when a board that a person has set is in a comparison."""

    @staticmethod
    def of(key: bytes) -> "Layout":
        """Return the layout that a board's key gives."""
        # The orders of a pack take 226 bits. With 512, no remainder is measurably likelier than another.
        number = int.from_bytes(shake_256(key + b"layout").digest(64))
        left, pack, cuts = list(range(52)), [], []
        while left:
            number, index = divmod(number, len(left))
            pack.append(left.pop(index))
        for _ in range(MAX_GOULASHES):
            number, index = divmod(number, len(GOULASH_CUTS))
            cuts.append(GOULASH_CUTS[index])
        return Layout(bytes(pack), bytes(cuts))

    @staticmethod
    def set_as(deal: Deal) -> "Layout":
        """Return a layout that gives this deal's dealer, turned card and hands."""
        hands = {seat: iter(sorted(deal.dealt(seat), key=lambda card: card is deal.turned)) for seat in SEATS}
        order = deal.dealer.left.clockwise()
        pack = bytes([next(hands[seat]) for packet in PACKETS for seat in order for _ in range(packet)])
        return Layout(pack, Layout.of(pack).cuts, deal.dealer.value)

    def dealer_at(self, board: int) -> Seat:
        """Return the dealer when this layout is played as the board with this number."""
        return dealer_of(board) if self.dealer is None else SEATS[self.dealer]

    @lru_cache(maxsize=1)  # noqa: B019
    def _opening(self, board: int, rules: Rules) -> Deal:
        """Deal the cards. The latest deal is cached, since a board's rotations are read one after another."""
        return Deal.from_pack([PACK[card] for card in self.pack], self.dealer_at(board), rules)

    def deal(self, board: int, rules: Rules) -> Deal:
        """Return a new deal of these cards, in which no move has been made."""
        return self._opening(board, rules).copy()

    def positions(self, board: int, rules: Rules, moves: bytes) -> Iterator[tuple[Deal, int]]:
        """Yield each of the moves with the deal as it stood before that move. Raises `IllegalMove` on a bad record.

        The deal is not copied, so it changes as soon as the next move is asked for.
        """
        deal = self.deal(board, rules)
        for move in moves:
            if deal.to_move is None and deal.goulash_follows:
                deal = self.goulash(deal)
            yield deal, move
            deal.apply_id(move)

    def replay(self, board: int, rules: Rules, moves: bytes) -> list[Deal]:
        """Make the moves, and return the first deal and any goulashes after it, each as it then stands."""
        deals = [deal := self.deal(board, rules)]
        for move in moves:
            if deal.to_move is None and deal.goulash_follows:
                deals.append(deal := self.goulash(deal))
            deal.apply_id(move)
        return deals if moves else []

    def goulash(self, thrown_in: Deal) -> Deal:
        """Return the goulash that follows a deal that was thrown in."""
        return thrown_in.goulash(self.cuts[len(thrown_in.thrown_in)])


class Secrets:
    """A board's secrets are the deal ids and turn seeds that its seats are given.

    They depend on neither the entry nor the rotation, and they betray nothing of the board's key.
    """

    __slots__ = ("_streams",)

    def __init__(self, key: bytes) -> None:
        size = _SEEDS_START + _SEED_BYTES * _MOST_MOVES
        self._streams = tuple(shake_256(key + b"seat %d" % seat).digest(size) for seat in range(4))

    def deal_ids(self, goulash: int) -> list[bytes]:
        """Return the ids by which N, E, S and W know the deal. `goulash` counts the deals thrown in before it."""
        return [stream[_ID_BYTES * goulash : _ID_BYTES * (goulash + 1)] for stream in self._streams]

    def turn_seed(self, seat: Seat, move: int) -> bytes:
        """Return the seed that a seat is given for the move with this index."""
        start = _SEEDS_START + _SEED_BYTES * move
        return self._streams[seat][start : start + _SEED_BYTES]
