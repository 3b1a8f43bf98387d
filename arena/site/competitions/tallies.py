"""The sums of the ladder's matches, as the database keeps them."""

from collections.abc import Sequence

import numpy as np

from arena.referee.chunks import Totals
from arena.results.standings import Tallies
from arena.site.models import Competition

_NUMBER = "<i8"


def packed(versions: Sequence[int], totals: Totals) -> bytes:
    return np.array(Tallies.row(versions, totals), _NUMBER).tobytes()


def ladder_tallies(competition: Competition) -> tuple[list[int], Tallies]:
    """The ids of its matches, and their tallies, which have versions' ids for entries."""
    rows = list(competition.matches.order_by("pk").values_list("pk", "tally"))
    numbers = np.frombuffer(b"".join(tally for _, tally in rows), _NUMBER)
    return [number for number, _ in rows], Tallies.from_rows(numbers)
