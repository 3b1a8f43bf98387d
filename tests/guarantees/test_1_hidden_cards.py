"""A bot learns only what its seat could see."""

import base64
from itertools import product

from support import SOLO_BIDDER, block_of, write_bot

from arena.protocol import bot_pb2 as pb
from arena.referee.block import play_block
from arena.referee.boards import Layout
from arena.rules import STANDARD, Call, Phase, Seat, substitute

BOARDS = 72
ALIKE_MOVES = 4 + 7 * 4

SPY = """
import base64
from arena.sdk import service

def spying(method, answer):
    def spy(self, *arguments):
        print(method, base64.b64encode(arguments[-1]).decode())
        return answer(self, *arguments)
    return spy

service.Service._hello = spying("hello", service.Service._hello)
service.Service._decide = spying("turns", service.Service._decide)
"""


def opening(layout, board):
    """The first moves as these bots make them, and which of them were forced."""
    deal, forced = layout.deal(board, STANDARD), []
    for _ in range(ALIKE_MOVES):
        forced.append(len(deal.legal) == 1)
        deal.apply(Call.SOLO if deal.phase is Phase.AUCTION and Call.SOLO in deal.legal else substitute(deal))
    return deal.move_ids, forced


def swapped(layout, board):
    """A swap between E and W that N cannot see in the opening, but that changes whether some card in it is forced."""
    deal, (moves, forced) = layout.deal(board, STANDARD), opening(layout, board)
    for east, west in product(deal.hand(Seat.E), deal.hand(Seat.W)):
        if deal.turned not in (east, west):
            other = layout._replace(
                pack=layout.pack.translate(bytes.maketrans(bytes([east, west]), bytes([west, east])))
            )
            other_moves, other_forced = opening(other, board)
            if other_moves == moves and other_forced != forced:
                return other
    return layout


def requests_of_first_process(block):
    """Its handshake, and its batches from the opening without their clocks. It sits at N on every board."""
    lines = [line.split() for line in play_block(block).logs["tested"].decode().splitlines()]
    requests = [base64.b64decode(lines[0][1])]
    for method, data in lines[1:]:
        if method == "hello":
            break
        request = pb.PlayRequest.FromString(base64.b64decode(data))
        request.ClearField("clock")
        assert {turn.seat for turn in request.turns} == {pb.SEAT_NORTH}
        if any(len(turn.calls) + len(turn.played) < ALIKE_MOVES for turn in request.turns):
            requests.append(request.SerializeToString())
    return requests


def test_whole_batches_are_the_same_when_hidden_cards_are_swapped(monkeypatch):
    # The swap leaves public play as it was only if the others play their lowest cards.
    bidders = dict.fromkeys(("second", "third", "fourth"), write_bot("bidder.py", SOLO_BIDDER))
    block = block_of({"tested": write_bot("spy.py", SOLO_BIDDER, SPY)} | bidders, BOARDS, batch_size=16, log_mb=8)
    others = {board.key: swapped(Layout.of(board.key), board.number) for board in block.boards}
    assert sum(layout != Layout.of(key) for key, layout in others.items()) > BOARDS / 2

    before = requests_of_first_process(block)
    monkeypatch.setattr(Layout, "of", others.__getitem__)
    after = requests_of_first_process(block)

    assert sum(len(pb.PlayRequest.FromString(request).turns) for request in before[1:]) > 5 * BOARDS
    assert after == before
    for secret in (b"second", b"third", b"fourth", *(board.key[:4] for board in block.boards)):
        assert not any(secret in request for request in before)
