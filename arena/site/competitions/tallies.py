"""This module packs and unpacks the sums of the ladder's matches, which the database keeps as bytes."""

from collections.abc import Sequence

import numpy as np

from arena.referee.chunks import Totals
from arena.results.standings import Tallies
from arena.site.models import Competition

_NUMBER = "<i8"


def packed(versions: Sequence[int], totals: Totals) -> bytes:
    """Return the sums of one match among these versions, as `Match.tally` keeps them."""
    return np.array(Tallies.row(versions, totals), _NUMBER).tobytes()


def ladder_tallies(competition: Competition) -> tuple[list[int], Tallies]:
    """Return the ids of the competition's matches, and their tallies, in which each entry is a version's id."""
    rows = list(competition.matches.order_by("pk").values_list("pk", "tally"))
    numbers = np.frombuffer(b"".join(tally for _, tally in rows), _NUMBER)
    return [number for number, _ in rows], Tallies.from_rows(numbers)
