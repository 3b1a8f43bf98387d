"""Who plays next on the ladder. Pure."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

_WIDEST = 100
_HOUSE_SHARE = 0.25


class Candidate(NamedTuple):
    """A team's active version. A team has one at most, so two of its versions never meet."""

    version: int
    boards: int
    """With those that it is playing now."""
    is_linked: bool
    """Whether a chain of matches links it to the house bot."""
    width: float | None
    """Of its interval."""


def next_table(
    candidates: Sequence[Candidate], house: int, provisional_boards: int, settled_boards: int, rng: Random
) -> list[int] | None:
    """Four versions, or None if every rating is settled."""

    def is_new(candidate: Candidate) -> bool:
        return candidate.boards < provisional_boards or candidate.width is None

    def drawn(pool: Sequence[Candidate]) -> Candidate:
        widths = [_WIDEST if is_new(each) else min(each.width or _WIDEST, _WIDEST) for each in pool]
        return rng.choices(pool, [width**2 for width in widths])[0]

    if new := list(filter(is_new, candidates)):
        table = [rng.choice(new)]
    elif unsettled := [each for each in candidates if each.boards < settled_boards]:
        table = [drawn(unsettled)]
    else:
        return None
    # Every rating is measured from the house bot, so every table is linked to it, and it plays often.
    linked = [each for each in candidates if each.is_linked and each not in table]
    has_house = not (table[0].is_linked and linked) or rng.random() < _HOUSE_SHARE
    table += [] if has_house else [drawn(linked)]
    while len(table) + has_house < 4 and (others := [each for each in candidates if each not in table]):
        table.append(drawn(others))
    return rng.sample([*(each.version for each in table), *[house] * (4 - len(table))], 4)
