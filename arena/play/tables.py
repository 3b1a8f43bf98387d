"""Setting a table at any point of a board, for an undo or for a question to the coach."""

from hashlib import shake_256

from arena.referee.boards import Secrets
from arena.referee.live_deal import Board, DealtBoard, LiveDeal
from arena.rules import Rules


class _Retaken(Secrets):
    """New deal ids, so that a bot's notes never run ahead of the play. The seeds stay, and with them its moves."""

    def __init__(self, key: bytes, take: int) -> None:
        super().__init__(key)
        self._take = take

    def deal_ids(self, goulash: int) -> list[bytes]:
        return [shake_256(first + b"take %d" % self._take).digest(len(first)) for first in super().deal_ids(goulash)]


def table_at(board: Board, rules: Rules, moves: bytes, take: int) -> LiveDeal:
    """After these moves. To a bot, each `take` is another deal, which it joins part of the way through."""
    dealt = DealtBoard(board, rules)
    if take:
        dealt.secrets = _Retaken(board.key, take)
    table = LiveDeal(dealt, rotation=0)
    table.follow(moves)
    return table
