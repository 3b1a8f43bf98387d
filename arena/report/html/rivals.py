"""The head-to-head differences that a report shows. A large field has too many pairs to show them all."""

from arena.results.standings import HeadToHead
from arena.results.table import FolderFit

SMALL_FIELD = 12
"""In a field up to this size every pair is shown, and in a larger one every pair of this many leaders."""
_RANKS_APART = 3
"""Any other pair is shown only if its entries are at most this many ranks apart."""


def rivals_of(fit: FolderFit) -> dict[str, dict[str, HeadToHead]]:
    """Return each entry's differences from its rivals, the best rival first. The entry is `first` in each pair."""
    names = [row.name for row in fit.lines]
    rivals: dict[str, dict[str, HeadToHead]] = {name: {} for name in names}
    for worse in range(len(rivals)):
        for better in range(0 if worse < SMALL_FIELD else worse - _RANKS_APART, worse):
            pair = fit.head_to_head(names[better], names[worse])
            rivals[pair.first][pair.second], rivals[pair.second][pair.first] = pair, _reversed(pair)
    return rivals


def _reversed(pair: HeadToHead) -> HeadToHead:
    difference, low, high = (None if value is None else -value for value in (pair.difference, pair.high, pair.low))
    return HeadToHead(pair.second, pair.first, difference, low, high, None if pair.chance is None else 1 - pair.chance)
