"""For a bot that was trained on `VectorEnv`. This imports numpy, as the rest of the SDK does not."""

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
