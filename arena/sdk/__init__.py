"""All that a Python bot needs: subclass `Bot`, and hand one to `serve`."""

from arena.rules import Call, Card, Contract, Seat, Suit
from arena.sdk.bot import Bot, Game
from arena.sdk.server import serve
from arena.sdk.turn import FinishedDeal, Turn

__all__ = ["Bot", "Call", "Card", "Contract", "FinishedDeal", "Game", "Seat", "Suit", "Turn", "serve"]
