"""Telling an organiser which entries seem to feed others."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.ratings.feeding import Feeding


@dataclass(frozen=True)
class Suspicion:
    """A suspicion names two entries whose results together differ from their results apart. It is no proof."""

    entries: list[str]
    """The first entry seems to give, and the second seems to gain."""
    text: str
    matches: list[int]
    """These are the matches in which the difference shows most."""
    stage: int = 1

    @staticmethod
    def of(feeding: Feeding, names: Sequence[str], numbers: Sequence[int], stage: int = 1) -> "Suspicion":
        """Put a finding into words. `names` and `numbers` are those of the entries and matches that were fitted."""
        giver, taker = names[feeding.giver], names[feeding.taker]
        text = (
            f'"{giver}" may be helping "{taker}". When they share a table, "{giver}" does '
            f'{_change(feeding.giver_change)} than elsewhere, and "{taker}" {_change(feeding.taker_change)}, in chips '
            "per 100 deals against the other two."
        )
        return Suspicion([giver, taker], text, [numbers[match] for match in feeding.matches], stage)


def _change(chips: float) -> str:
    return f"{abs(chips):,.0f} {'worse' if chips < 0 else 'better'}" if round(chips) else "no better"
