"""Reading a comparison's boards in order, until they give a verdict."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from arena.errors import ArenaError
from arena.ratings.sequential import SequentialTest, Verdict
from arena.ratings.shares import worth
from arena.referee.boards import PAIRED_CYCLE
from arena.referee.records import BoardRecord, DealRecord
from arena.results.habits import habit_of
from arena.results.store import Results
from arena.rules import SEATS, Contract, Rules, RulesError

_BOARDS_LISTED = 10


@dataclass(frozen=True)
class Contrast:
    """A board on which the two bots scored differently."""

    board: int
    seat: str
    difference: int
    new: str
    old: str


@dataclass(frozen=True)
class Parting:
    """The deals in which the two bots first chose differently in one way, and their share of the difference."""

    kind: str
    """A kind of decision, or `elsewhere` for a fine or an opponent's change of mind."""
    how: str
    deals: int
    difference: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Comparison:
    """What `arena compare` prints."""

    verdict: Verdict
    difference: float | None
    low: float | None
    high: float | None
    deals: int
    """Played by each of the two."""
    new: str
    old: str
    opponents: tuple[str, ...]
    margin: float
    cap: int
    deals_differing: int
    differed_most: list[Contrast]
    unrated: str | None
    kinds: list[Parting]
    """These add up to the difference, and so do the `partings`, which divide them further."""
    partings: list[Parting]


class ComparisonReader:
    """Puts a comparison's stored boards to its test, in order."""

    def __init__(self, results: Results) -> None:
        plan = results.plan
        self._results = results
        # Set boards are all played in one seat before the next, so a verdict waits for the last.
        step = plan.boards_per_match if plan.set_boards else PAIRED_CYCLE
        self.test = SequentialTest(results.rules, plan.margin or 0, plan.boards_per_match, step, plan.test)
        self.has_ended = False

    @property
    def has_verdict(self) -> bool:
        return self.test.verdict != "undecided"

    def end_at_verdict(self) -> None:
        """If there is a verdict, make the results end there."""
        if (boards := self.due_boards()) < self._results.lengths()[0]:
            self._results.end_at(boards)
        self.has_ended = self.has_verdict

    def due_boards(self) -> int:
        """How long the run should be, for all that is stored so far."""
        for _ in self.counted():
            pass
        return self.test.deals if self.has_verdict else self._results.plan.boards_per_match

    def counted(self) -> Iterator[BoardRecord]:
        """The boards that had not been read, each once the test has taken it."""
        test = self.test
        while not self.has_verdict and (boards := self._results.boards_from(0, test.deals)):
            test.read([difference(board) for board in boards])
            yield from (board for board in boards if board.number < test.deals)


def comparison_of(results: Results) -> Comparison:
    reader, plan = ComparisonReader(results), results.plan
    new, old, *opponents = plan.names(0)
    differing, widest = 0, list[BoardRecord]()
    partings: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for board in reader.counted():
        chips = difference(board)
        if chips or board.deals[0].moves != board.deals[1].moves:
            partings[_parting(board, plan.rules)].append(chips)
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
        test.deals,
        new,
        old,
        tuple(opponents),
        plan.margin or 0,
        plan.boards_per_match,
        differing,
        [_contrast(board) for board in widest],
        plan.unrated,
        _valued(kinds, test.deals, plan.rules),
        _valued(partings, test.deals, plan.rules),
    )


def _parting(board: BoardRecord, rules: Rules) -> tuple[str, str]:
    new, old = (deal.moves for deal in board.deals)
    index = next((index for index, (one, other) in enumerate(zip(new, old, strict=False)) if one != other), None)
    if index is None:
        return "elsewhere", "one is fined for the same moves"
    try:
        deal, _ = next(islice(board.positions(0, rules), index, None))
        if deal.to_move != board.places(0).index(0):
            return "elsewhere", "an opponent plays differently at the same turn"
        habit = habit_of(deal, new[index], old[index])
    except (RulesError, IndexError) as error:
        raise ArenaError(f"board {board.number} cannot be replayed: {error}") from None
    return habit.kind, habit.words("the old")


def _valued(partings: Mapping[tuple[str, str], Sequence[int]], deals: int, rules: Rules) -> list[Parting]:
    rows = [Parting(*key, len(chips), *worth(chips, deals, deals, rules)) for key, chips in partings.items()]
    return sorted(rows, key=lambda row: (-abs(row.difference or 0), -row.deals, row.how))


def difference(board: BoardRecord) -> int:
    """The new bot's score less the old one's."""
    seat = board.places(0).index(0)
    return board.deals[0].score(seat) - board.deals[1].score(seat)


def _contrast(board: BoardRecord) -> Contrast:
    seat = board.places(0).index(0)
    new, old = (deal_result(deal, seat) for deal in board.deals)
    return Contrast(board.number, str(SEATS[seat]), difference(board), new, old)


def deal_result(deal: DealRecord, seat: int) -> str:
    """Such as `made solo, +3`."""
    if deal.contract is None:
        text = "thrown in"
    elif seat in deal.bidders:
        text = f"{'made' if deal.chips[seat] > 0 else 'lost'} {Contract(deal.contract)}"
    else:
        text = f"{'beat' if deal.chips[seat] > 0 else 'paid'} {Contract(deal.contract)}"
    score = deal.score(seat)
    return f"{text}{'' if score == deal.chips[seat] else ', fined'}, {f'{score:+}' if score else 0}"
