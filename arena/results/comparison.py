"""Reading a comparison's boards in order, until its test ends, and saying what they show."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from arena.errors import ArenaError
from arena.ratings.sequential import Measurement, SequentialTest, Verdict
from arena.referee.boards import PAIRED_CYCLE
from arena.referee.chunks import Chunk, pack
from arena.referee.records import BoardRecord, DealRecord
from arena.results.habits import habit_of
from arena.results.store import Results
from arena.rules import SEATS, Contract, Rules, RulesError

_BOARDS_LISTED = 10
_NEW, _OLD = 0, 1
"""The places of the two bots in a comparison's match. The opponents follow them."""


@dataclass(frozen=True)
class Contrast:
    """A contrast is a board on which the two bots scored differently. `new` and `old` say in words how each did."""

    board: int
    seat: str
    difference: int
    new: str
    old: str


@dataclass(frozen=True)
class Parting:
    """A parting is the deals in which the two bots first differed in one way, with their share of the difference."""

    kind: str
    """This is a kind of decision, `faults` if a bot failed, or `elsewhere` if an opponent was the first to differ."""
    how: str
    deals: int
    difference: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Comparison:
    """A comparison's result is what `arena compare` prints. The difference is new less old, in chips per 100 deals."""

    verdict: Verdict
    difference: float | None
    low: float | None
    high: float | None
    deals: int
    """Each of the two bots played this many deals."""
    new: str
    old: str
    opponents: tuple[str, ...]
    margin: float
    cap: int
    deals_differing: int
    differed_most: list[Contrast]
    unrated: str | None
    kinds: list[Parting]
    """The kinds add up to the difference, and so do the `partings`, which divide the kinds further."""
    partings: list[Parting]
    within: float | None
    """If this is set, play was to go on until both ends of the interval came this near to the difference."""
    is_complete: bool
    faults: dict[str, int]
    """For each bot that failed, this counts the boards on which it failed."""

    @property
    def reach(self) -> float | None:
        """The distance from the difference to the further end of its interval."""
        if self.difference is None or self.low is None or self.high is None:
            return None
        return max(self.difference - self.low, self.high - self.difference)

    @property
    def mostly_failing(self) -> list[str]:
        """The bots that failed on more than half the boards. The figures say little about how they play."""
        return [name for name, boards in self.faults.items() if 2 * boards > self.deals]


class ComparisonReader:
    """A reader puts a comparison's stored boards to its sequential test, in order, each board once."""

    def __init__(self, results: Results) -> None:
        plan = results.plan
        self._results = results
        # Set boards are all played in one seat before the next, so a verdict waits for the last.
        step = plan.boards_per_match if plan.set_boards else PAIRED_CYCLE
        terms = results.rules, plan.margin or 0, plan.boards_per_match, step
        self.test = Measurement(*terms, plan.within) if plan.within else SequentialTest(*terms, plan.test)
        self.has_ended = False
        """Whether the test has ended, and the results have been made to end with it."""

    def end_at_verdict(self) -> None:
        """If the test has given its verdict, make the results end at the same board."""
        if (boards := self.due_boards()) < self._results.lengths()[0]:
            _end_at(self._results, boards)
        self.has_ended = self.test.has_ended

    def due_boards(self) -> int:
        """Read all that is stored, and return how many boards the run should have: up to its verdict, or its cap."""
        for _ in self.counted():
            pass
        return self.test.deals if self.test.has_ended else self._results.plan.boards_per_match

    def counted(self) -> Iterator[BoardRecord]:
        """Yield the stored boards that had not been read, each after the test has taken it."""
        test = self.test
        while not test.has_ended and (boards := self._results.boards_from(0, test.deals)):
            test.read([difference(board) for board in boards])
            yield from (board for board in boards if board.number < test.deals)


def _end_at(results: Results, boards: int) -> None:
    """Keep only a comparison's first `boards` boards, since the number played beyond its verdict is only chance."""
    with results.transaction() as database:
        last = database.execute("SELECT * FROM stretches WHERE first < ? ORDER BY first DESC", (boards,))
        chunk = Chunk(*last.fetchone())
        last.close()
        kept = pack(chunk.unpack()[: boards - chunk.first])
        database.execute("DELETE FROM stretches WHERE first >= ?", (chunk.first,))
        database.executemany("INSERT INTO stretches VALUES (?, ?, ?, ?, ?)", kept)
        database.execute("INSERT INTO ending VALUES (?)", (boards,))


def comparison_of(results: Results) -> Comparison:
    """Work out what a comparison has shown so far."""
    reader, plan = ComparisonReader(results), results.plan
    new, old, *opponents = names = plan.names(0)
    differing, widest, faults = 0, list[BoardRecord](), Counter[int]()
    partings: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for board in reader.counted():
        chips = difference(board)
        faults.update(failing := _failing_places(board))
        if chips or board.deals[0].moves != board.deals[1].moves:
            partings[("faults", _who_fails(failing)) if failing else _parting(board, plan.rules)].append(chips)
        if chips:
            differing += 1
            widest = heapq.nlargest(_BOARDS_LISTED, [*widest, board], lambda each: abs(difference(each)))
    kinds: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for (kind, _), differences in partings.items():
        kinds[kind, ""] += differences
    test = reader.test
    return Comparison(
        test.verdict,
        *test.estimate(),
        deals=test.deals,
        new=new,
        old=old,
        opponents=tuple(opponents),
        margin=plan.margin or 0,
        cap=plan.boards_per_match,
        deals_differing=differing,
        differed_most=[_contrast(board) for board in widest],
        unrated=plan.unrated,
        kinds=_valued(kinds, test),
        partings=_valued(partings, test),
        within=plan.within,
        is_complete=test.has_ended,
        faults={names[place]: boards for place, boards in sorted(faults.items())},
    )


def _failing_places(board: BoardRecord) -> set[int]:
    """Return the places in the match of the bots that had a fault in either deal of the board."""
    return {board.places(arm)[fault.seat] for arm, deal in enumerate(board.deals) for fault in deal.faults}


def _who_fails(places: set[int]) -> str:
    """Say in words who failed on a board. The fine and the substitute's moves must not be put down to a habit."""
    if {_NEW, _OLD} <= places:
        return "both fail"
    return "the new fails" if _NEW in places else "the old fails" if _OLD in places else "an opponent fails"


def _parting(board: BoardRecord, rules: Rules) -> tuple[str, str]:
    """Return the kind of the first move at which the two deals differ, and in words how they differ."""
    new, old = (deal.moves for deal in board.deals)
    # If they never differ, the results are damaged, and there is no such position.
    index = next((index for index, (one, other) in enumerate(zip(new, old, strict=False)) if one != other), len(new))
    try:
        deal, _ = next(islice(board.positions(0, rules), index, None))
        if deal.to_move != board.places(0).index(_NEW):
            return "elsewhere", "an opponent plays differently at the same turn"
        habit = habit_of(deal, new[index], old[index])
    except (RulesError, IndexError, StopIteration) as error:
        raise ArenaError(f"board {board.number} cannot be replayed: {str(error) or 'it is damaged'}") from None
    return habit.kind, habit.words("the old")


def _valued(partings: Mapping[tuple[str, str], Sequence[int]], test: SequentialTest) -> list[Parting]:
    """Return a row for each way of parting, with its share of the difference. The largest share comes first."""
    rows = [Parting(*key, len(chips), *test.estimate_part(chips)) for key, chips in partings.items()]
    return sorted(rows, key=lambda row: (-abs(row.difference or 0), -row.deals, row.how))


def difference(board: BoardRecord) -> int:
    """Return the new bot's score on a board less the old bot's."""
    seat = board.places(0).index(_NEW)
    return board.deals[0].score(seat) - board.deals[1].score(seat)


def _contrast(board: BoardRecord) -> Contrast:
    seat = board.places(0).index(_NEW)
    new, old = (deal_result(deal, seat) for deal in board.deals)
    return Contrast(board.number, str(SEATS[seat]), difference(board), new, old)


def deal_result(deal: DealRecord, seat: int) -> str:
    """Say in words how a deal went for one seat, such as `made solo, +3`."""
    if deal.contract is None:
        text = "thrown in"
    elif seat in deal.bidders:
        text = f"{'made' if deal.chips[seat] > 0 else 'lost'} {Contract(deal.contract)}"
    else:
        text = f"{'beat' if deal.chips[seat] > 0 else 'paid'} {Contract(deal.contract)}"
    score = deal.score(seat)
    if score != deal.chips[seat]:
        text += ", fined"
    return f"{text}, {score:+}" if score else f"{text}, 0"
