"""The head-to-head differences that a report shows. A large field has too many pairs to show them all."""

from collections.abc import Iterable, Sequence

from arena.tournament.standings import HeadToHead

SMALL_FIELD = 12
"""In a field up to this size every pair is shown, and in a larger one every pair of this many leaders."""
_RANKS_APART = 3
"""How far apart other pairs may be."""


def rivals_of(names: Sequence[str], pairs: Iterable[HeadToHead]) -> dict[str, dict[str, HeadToHead]]:
    """`names` are best first. Under each are its rivals in the same order, with itself as every pair's `first`."""
    ranks = {name: rank for rank, name in enumerate(names)}
    found = {}
    for pair in pairs:
        better, worse = sorted((ranks[pair.first], ranks[pair.second]))
        if worse < SMALL_FIELD or worse - better <= _RANKS_APART:
            found[pair.first, pair.second], found[pair.second, pair.first] = pair, _reversed(pair)
    return {name: {other: found[name, other] for other in names if (name, other) in found} for name in names}


def _reversed(pair: HeadToHead) -> HeadToHead:
    difference, low, high = (None if value is None else -value for value in (pair.difference, pair.high, pair.low))
    return HeadToHead(pair.second, pair.first, difference, low, high, None if pair.chance is None else 1 - pair.chance)
