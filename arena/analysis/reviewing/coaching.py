"""Finding where a coach differs from a bot, what each such decision lost, and whether the coach's advice pays."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from arena.analysis.brancher import Brancher
from arena.analysis.faults import FaultCount, failing_in, what_happened
from arena.errors import FailingBot
from arena.referee.branches import Branch, Branched, Choices
from arena.results.habits import Habit, habit_of, move_named
from arena.rules import Contract, Deal, Move, Rules


class Disagreement(NamedTuple):
    """A Disagreement is a turn at which the coach would have chosen another move than the bot did."""

    move: int
    """This is the turn's index in the deal's moves."""
    habit: Habit
    chosen: Move
    advised: Move
    loss: int = 0


class Coached(NamedTuple):
    """A Coached deal is one that the bot played, with the turns at which the coach disagrees."""

    deal: Branch
    disagreements: Sequence[Disagreement]
    choices: Choices
    """These are all the coach's differing moves, even those made when the chips were already settled."""


def quiz(deals: Sequence[Branch], coach: str, brancher: Brancher, rules: Rules) -> list[Coached]:
    """Put each of the bot's turns to the coach, and return the deals with their disagreements, not yet priced.

    No bot but the coach is started.
    """
    quizzes = [deal.quiz(coach) for deal in deals]
    return [
        Coached(deal, list(_disagreements(deal, dict(each.choices), rules)), each.choices)
        for deal, each in zip(deals, _play_with_coach(quizzes, coach, brancher), strict=True)
    ]


def with_losses(deals: Sequence[Coached], coach: str, brancher: Brancher, faults: FaultCount) -> list[Coached]:
    """Price each disagreement, and leave out the deals in which an opponent fails while that is done.

    For each disagreement the deal is played again, with the coach taking over the seat from that turn on. The
    decision's loss is how many more chips the coach wins by taking over there than by taking over at the next
    disagreement. So the losses of a deal add up to the coach's chips less the bot's.
    """
    branches = [
        deal.takeover(coach, each.move, choices) for deal, disagreements, choices in deals for each in disagreements
    ]
    played, valued = iter(_play_with_coach(branches, coach, brancher)), []
    for deal, disagreements, choices in deals:
        records = [*(each.record for each in islice(played, len(disagreements))), deal.record]
        if failing := {name for record in records for name in failing_in(deal, record)}:
            faults.leave_out(failing)
            continue
        losses = [here.chips[deal.seat] - later.chips[deal.seat] for here, later in pairwise(records)]
        disagreements = [each._replace(loss=loss) for each, loss in zip(disagreements, losses, strict=True)]
        valued.append(Coached(deal, disagreements, choices))
    return valued


def gains_from_advice(
    deals: Sequence[Coached], habits: Collection[Habit], brancher: Brancher, faults: FaultCount
) -> list[dict[Habit, int]]:
    """Return what the bot gains from the coach's advice in each deal, by habit.

    For each of the `habits` that shows in a deal, the deal is played again. The bot makes the coach's move at the first
    turn with that habit, and then plays on by itself. A deal is left out if any bot fails in one of those playings.
    """
    firsts = [{each.habit: each for each in reversed(deal.disagreements) if each.habit in habits} for deal in deals]
    branches = [
        coached.deal.with_move(each.move, each.advised)
        for coached, first in zip(deals, firsts, strict=True)
        for each in first.values()
    ]
    played, gains = iter(brancher.play(branches)), []
    for (deal, _, _), first in zip(deals, firsts, strict=True):
        records = {habit: next(played).record for habit in first}
        if failing := {name for record in records.values() for name in failing_in(deal, record)}:
            faults.leave_out(failing)
            continue
        gains.append({habit: each.chips[deal.seat] - deal.record.chips[deal.seat] for habit, each in records.items()})
    return gains


def _play_with_coach(branches: Sequence[Branch], coach: str, brancher: Brancher) -> list[Branched]:
    """Play branches that seat the coach. Raises `FailingBot` if it fails, since every figure rests on its moves."""
    played = brancher.play(branches)
    if any(coach in failing_in(branch, each.record) for branch, each in zip(branches, played, strict=True)):
        raise FailingBot(
            f'the coach failed, so there is no review. Bot "{coach}" {what_happened(brancher.first_faults[coach])}\n'
            "Mend it, or name another with --coach."
        )
    return played


def _disagreements(deal: Branch, choices: dict[int, int], rules: Rules) -> Iterator[Disagreement]:
    """Yield the turns at which the coach's `choices` differ, until the deal's chips are settled."""
    positions = deal.board.cards.positions(deal.board.number, rules, deal.record.moves[: max(choices, default=-1) + 1])
    for index, (position, move) in enumerate(positions):
        if index in choices:
            if _is_settled(position):
                break
            chosen, advised = move_named(position, move), move_named(position, choices[index])
            yield Disagreement(index, habit_of(position, move, choices[index]), chosen, advised)


def _is_settled(deal: Deal) -> bool:
    """Whether the chips will be the same however the rest is played."""
    if deal.contract is None:
        return False
    taken = sum(deal.tricks[seat] for seat in deal.bidders)
    return _pays_alike(deal.rules, deal.contract, taken, taken + 13 - sum(deal.tricks))


@cache
def _pays_alike(rules: Rules, contract: Contract, least: int, most: int) -> bool:
    return len({rules.payment(contract, tricks) for tricks in range(least, most + 1)}) == 1
