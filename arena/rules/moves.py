"""A move of any kind: a call, a choice of trumps or a card."""

import operator

from arena.rules.cards import Card, Suit
from arena.rules.contracts import Call
from arena.rules.errors import IllegalMove
from arena.rules.named import Named

Move = Call | Suit | Card


def as_move(move: object, kind: type[Move]) -> Move:
    """Return `move` as a member of `kind`, which is `Call`, `Suit` or `Card`.

    It may be the member, its text or its id.
    """
    if isinstance(move, kind):
        return move
    if isinstance(move, str):
        return kind.parse(move)
    if not isinstance(move, Named | bool):
        try:
            return kind(operator.index(move))  # type: ignore[arg-type]
        except (TypeError, ValueError):
            pass
    raise IllegalMove(f"expected a {kind.__name__.lower()}, not {move!r}")
