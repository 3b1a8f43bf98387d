"""These are the arrays for a bot that was trained on `VectorEnv`. Unlike the rest of the SDK, they import numpy."""

from arena.rules.observations import (
    ACTIONS,
    FEATURES,
    FIRST_CALL,
    FIRST_SUIT,
    MOVES,
    Parts,
    observe,
    parts_of,
    unpacked,
)

__all__ = ["ACTIONS", "FEATURES", "FIRST_CALL", "FIRST_SUIT", "MOVES", "Parts", "observe", "parts_of", "unpacked"]
