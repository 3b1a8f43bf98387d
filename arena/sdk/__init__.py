"""The SDK is all that a Python bot needs: subclass `Bot`, and hand an instance to `serve`.

`bot.py` has the class to fill in, `turn.py` has what a bot is told, and `arrays.py` turns that into a network's input.
`server.py` listens for the referee, and `service.py` passes each of its calls to the bot.
"""

from arena.rules import Call, Card, Contract, Seat, Suit
from arena.sdk.bot import Bot, Game
from arena.sdk.server import serve
from arena.sdk.turn import FinishedDeal, Turn

__all__ = ["Bot", "Call", "Card", "Contract", "FinishedDeal", "Game", "Seat", "Suit", "Turn", "serve"]
