"""Reading a comparison's boards in order, until they give a verdict."""

import heapq
from dataclasses import dataclass

from arena.ratings.sequential import SequentialTest, Verdict, largest_difference
from arena.referee.boards import PAIRED_CYCLE
from arena.referee.records import BoardRecord, DealRecord
from arena.results.store import Results
from arena.rules import SEATS, Contract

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


class ComparisonReader:
    """Puts a comparison's stored boards to its test, in order."""

    def __init__(self, results: Results) -> None:
        self._results, self._margin = results, results.plan.margin or 0
        self._test = SequentialTest(largest_difference(results.rules), self._margin, PAIRED_CYCLE)
        self._differing = 0
        self.has_ended = False
        self._widest: list[BoardRecord] = []

    @property
    def has_verdict(self) -> bool:
        return self._test.verdict != "undecided"

    def end_at_verdict(self) -> None:
        """If there is a verdict, make the results end there."""
        if (boards := self.due_boards()) < self._results.lengths()[0]:
            self._results.end_at(boards)
        self.has_ended = self.has_verdict

    def due_boards(self) -> int:
        """How long the run should be, for all that is stored so far."""
        self._catch_up()
        return self._test.deals if self.has_verdict else self._results.plan.boards_per_match

    def comparison(self) -> Comparison:
        self._catch_up()
        test, plan = self._test, self._results.plan
        new, old, *opponents = plan.names(0)
        return Comparison(
            test.verdict,
            *test.estimate(),
            test.deals,
            new,
            old,
            tuple(opponents),
            self._margin,
            plan.boards_per_match,
            self._differing,
            [_contrast(board) for board in self._widest],
            plan.unrated,
        )

    def _catch_up(self) -> None:
        test = self._test
        while not self.has_verdict and (boards := self._results.boards_from(0, test.deals)):
            test.read([difference(board) for board in boards])
            differing = [board for board in boards if board.number < test.deals and difference(board)]
            self._differing += len(differing)
            self._widest = heapq.nlargest(_BOARDS_LISTED, self._widest + differing, lambda each: abs(difference(each)))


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
