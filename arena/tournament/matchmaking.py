"""Who plays next in a league. Pure."""

from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

from arena.ratings.settling import Contender, Doubts

_ANCHOR_SHARE = 0.25
_SEATS = 4

Table = tuple[str, ...]


def next_tables(
    contenders: Sequence[Contender],
    doubts: Doubts,
    boards: int,
    fillers: Sequence[str],
    rng: Random,
    fits: Callable[[Collection[str]], bool] = lambda entries: True,
    is_anchored: bool = False,
    stops_when_settled: bool = True,
) -> Iterator[Table]:
    """Tables for one block, each of which is to play `boards`, for as long as any entry in the block needs them.

    The entry that needs play most is seated first, and a newcomer before any other. The rest are drawn by their need,
    which keeps the field mixed. If ratings are measured from the first filler, `is_anchored` seats it often.
    """
    pool = {each.name: each for each in contenders}
    seated: set[str] = set()
    while wanting := [each for each in pool.values() if not (stops_when_settled and doubts.is_settled(each))]:
        first = max(wanting, key=lambda each: (doubts.is_new(each), doubts.need(each), rng.random()))
        has_anchor = is_anchored and fillers and (first.rating is None or rng.random() < _ANCHOR_SHARE)
        table = [first.name, *fillers[: bool(has_anchor)]]
        while len(table) < _SEATS and (others := [each for each in pool.values() if each.name not in table]):
            table.append(rng.choices(others, [doubts.need(each) for each in others])[0].name)
        table += [filler for filler in fillers if filler not in table][: _SEATS - len(table)]
        if len(table) < _SEATS:
            return
        if seated and not seated.issuperset(table) and not fits(seated.union(table)):
            if seated.issuperset(pool):
                return
            # The block is full, so the rest of its tables are drawn from those who are in it.
            pool = {name: each for name, each in pool.items() if name in seated}
            continue
        seated.update(table)
        pool |= {name: pool[name].after(boards) for name in table if name in pool}
        yield tuple(rng.sample(table, _SEATS))
