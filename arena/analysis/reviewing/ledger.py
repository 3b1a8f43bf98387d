"""Adding up the losses of a review's decisions."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from arena.analysis.reviewing.coaching import Coached, Disagreement
from arena.analysis.reviewing.result import Confirmation, ContractLoss, HabitLoss, KindLoss, MarkedMove
from arena.ratings.estimates import Estimate
from arena.ratings.shares import worth
from arena.referee.branches import Branch
from arena.results.habits import KINDS, DecisionKind, Habit
from arena.rules import Contract, Rules

_EXAMPLES = 3
_MOST_MARKS = 20_000

_Role = Literal["bidder", "defender"] | None
Example = tuple[Coached, Disagreement]


class Ledger:
    """A Ledger adds up a review's losses: in all, by kind of decision, by contract and role, and by habit.

    The rotations of a board are not independent, so each sum is kept by board, and its interval rests on the boards.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._boards: set[bytes] = set()
        self._chips: defaultdict[Hashable, Counter[bytes]] = defaultdict(Counter)
        """This holds the chips lost on each board, for each part of the loss.

        A part is a kind of decision, a tuple of kind, contract and role, a habit, or None for the whole loss.
        """
        self._decisions = Counter[Hashable]()
        self._contracts: set[tuple[DecisionKind, str | None, _Role]] = set()
        self.examples: dict[Habit, list[Example]] = {}
        """This holds the decisions that lost most, for each habit."""
        self.marks: list[MarkedMove] = []
        self.deals = 0

    def add(self, deals: Iterable[Coached]) -> None:
        """Count these deals, whose disagreements have been priced."""
        for coached in deals:
            deal = coached.deal
            board = deal.board.cards.pack
            self.deals += 1
            self._boards.add(board)
            for each in coached.disagreements:
                self._contracts.add(part := (each.habit.kind, *_contract_and_role(deal)))
                for key in (None, each.habit.kind, part, each.habit):
                    self._chips[key][board] += each.loss
                    self._decisions[key] += 1
                examples = [*self.examples.get(each.habit, ()), (coached, each)]
                self.examples[each.habit] = heapq.nlargest(_EXAMPLES, examples, lambda example: example[1].loss)
            if len(self.marks) < _MOST_MARKS:
                self.marks += marks_of(coached)

    def loss(self, part: Hashable = None) -> Estimate:
        """Estimate the loss per 100 deals from one kind, contract and role, or habit. By default it is the total."""
        return worth(self._chips[part].values(), len(self._boards), self.deals, self._rules)

    def kinds(self) -> list[KindLoss]:
        """Return the loss from each kind of decision, the largest first."""
        rows = [KindLoss(kind, self._decisions[kind], *self.loss(kind), self._contracts_of(kind)) for kind in KINDS]
        return sorted(rows, key=lambda row: -(row.loss or 0))

    def suspects(self, count: int) -> list[Habit]:
        """Return the `count` habits that may lose most.

        A loss measured in a few hundred deals is mostly luck, so a costly habit can look cheap. The habits are
        therefore ranked by the top of each loss's interval, and not by the loss itself.
        """
        return heapq.nlargest(count, sorted(self.examples), lambda habit: self.loss(habit).high or 0)

    def habits(self, confirmations: Mapping[Habit, Confirmation]) -> dict[Habit, HabitLoss]:
        """Return each habit's loss, in the order in which to show the habits.

        Confirmed habits come first and the others that were tried come next, both by their gain on fresh boards. The
        rest follow by their loss.
        """

        def order(habit: Habit) -> tuple[int, float]:
            if tried := confirmations.get(habit):
                return (0 if tried.verdict == "confirmed" else 1), -(tried.gain or 0)
            return 2, -self._chips[habit].total()

        return {
            habit: HabitLoss(
                habit.kind,
                habit.words("the coach"),
                self._decisions[habit],
                *self.loss(habit),
                confirmations.get(habit),
            )
            for habit in sorted(sorted(self.examples), key=order)
        }

    def _contracts_of(self, kind: DecisionKind) -> list[ContractLoss]:
        parts = [part for part in self._contracts if part[0] == kind]
        rows = [ContractLoss(*part[1:], self._decisions[part], *self.loss(part)) for part in parts]
        return sorted(rows, key=lambda row: (-(row.loss or 0), str(row.contract), str(row.role)))


def confirmation(gains: Sequence[int], deals: int, habits: int, rules: Rules) -> Confirmation:
    """Judge the advice on one habit. Of `deals` fresh deals, `gains` has one figure for each in which the habit showed.

    `habits` is the number of habits that were tried. The 5% risk of error is divided among them, since the bot's author
    will act on whichever looks best.
    """
    gain, low, high = worth(gains, deals, deals, rules, risk=0.05 / habits)
    return Confirmation("confirmed" if (low or 0) > 0 else "refuted" if (high or 0) < 0 else "unsure", gain, low, high)


def marks_of(coached: Coached) -> Iterator[MarkedMove]:
    """Yield a mark for the replay viewer at each of a deal's disagreements."""
    board, rotation = coached.deal.board, coached.deal.rotation
    for each in coached.disagreements:
        yield MarkedMove(board.match, board.number, rotation, each.move, str(each.advised), each.loss)


def _contract_and_role(deal: Branch) -> tuple[str | None, _Role]:
    if deal.record.contract is None:
        return None, None
    return str(Contract(deal.record.contract)), "bidder" if deal.seat in deal.record.bidders else "defender"
