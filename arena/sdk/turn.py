"""A bot is given a `Turn` for each decision, and may ask for a `FinishedDeal` at the end of each deal."""

from random import Random
from typing import Generic, TypeVar

from arena.protocol import bot_pb2 as pb
from arena.protocol.reading import MessageView, lazy, read_legal
from arena.rules import Call, Card, Rules, Suit

M = TypeVar("M", Call, Suit, Card)


class Turn(MessageView, Generic[M]):
    """A turn is one decision.

    It has all of the seat's `arena.rules.View`, and also a note, a seed and the time left.
    """

    legal: tuple[M, ...]

    note = ""
    """Set this to keep up to 100 characters with the move."""
    seed = lazy(lambda turn: turn.seed)
    rng = lazy(lambda turn: Random(turn.seed))
    """Draw all random choices from this generator, so that a run can be repeated."""

    def __init__(self, message: pb.Turn, rules: Rules, seconds_left: float) -> None:
        self._message = message
        self.rules = rules
        # Nearly every bot wants the legal moves, so they are not read lazily as the other fields are.
        self.legal = read_legal(message)
        self.seconds_left = seconds_left
        """This is the turn's even share of the CPU time that its batch has earned. The bank is left out."""


class FinishedDeal(MessageView):
    """A finished deal is a seat's view at the end of a deal, with the chips."""

    def __init__(self, message: pb.FinishedDeal, rules: Rules) -> None:
        super().__init__(message.view, rules)
        self.chips = tuple(message.chips)
        """These are the chips that N, E, S and W collect, before fines."""
