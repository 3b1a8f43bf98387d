"""Where a coach differs from a bot, what each of those decisions lost, and whether the advice holds on other boards."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from arena.analysis.brancher import Brancher
from arena.referee.branches import NEVER, Branch, Choices
from arena.referee.records import DealRecord
from arena.referee.table import NOBODY
from arena.results.habits import Habit, habit_of, move_named
from arena.rules import Contract, Deal, Move, Rules


class Disagreement(NamedTuple):
    """A turn at which the coach would have chosen otherwise."""

    move: int
    """An index into the deal's moves."""
    habit: Habit
    chosen: Move
    advised: Move
    loss: int = 0


class Coached(NamedTuple):
    """A deal of the bot's, as a coach sees it."""

    deal: Branch
    disagreements: Sequence[Disagreement]
    choices: Choices


def quiz(deals: Sequence[Branch], coach: str, brancher: Brancher, rules: Rules) -> list[Coached]:
    """Put each of the bot's turns to the coach. No other bot is started."""
    quizzes = [deal._replace(seated=_with((NOBODY,) * 4, deal.seat, coach), start=NEVER) for deal in deals]
    return [
        Coached(deal, list(_disagreements(deal, dict(each.choices), rules)), each.choices)
        for deal, each in zip(deals, brancher.play(quizzes), strict=True)
    ]


def with_losses(deals: Sequence[Coached], coach: str, brancher: Brancher) -> list[Coached]:
    """A decision's loss is what the coach gains by taking over the seat there, and not at the next disagreement.

    So the losses of a deal add up to the coach's chips less the bot's.
    """
    branches = [
        deal._replace(seated=_with(deal.seated, deal.seat, coach), start=each.move, choices=choices)
        for deal, disagreements, choices in deals
        for each in disagreements
    ]
    played, valued = iter(brancher.play(branches)), []
    for deal, disagreements, choices in deals:
        records = [*(each.record for each in islice(played, len(disagreements))), deal.record]
        losses = [here.chips[deal.seat] - later.chips[deal.seat] for here, later in pairwise(records)]
        disagreements = [each._replace(loss=loss) for each, loss in zip(disagreements, losses, strict=True)]
        valued.append(Coached(deal, disagreements, choices))
    return valued


def gains_from_advice(
    deals: Sequence[Coached], habits: Collection[Habit], brancher: Brancher
) -> Iterator[tuple[Habit, int]]:
    """For each deal that shows a habit: what the bot gains by the coach's move, the first time, if it plays on."""
    trials = []
    for deal, disagreements, _ in deals:
        for habit, each in {each.habit: each for each in reversed(disagreements) if each.habit in habits}.items():
            record = DealRecord(deal.record.moves[: each.move] + bytes([each.advised]), None, (), ())
            branch = deal._replace(record=record, start=each.move + 1, choices=((each.move, int(each.chosen)),))
            trials.append((habit, branch, deal.record.chips[deal.seat]))
    for (habit, branch, chips), played in zip(trials, brancher.play([trial[1] for trial in trials]), strict=True):
        yield habit, played.record.chips[branch.seat] - chips


def _with(seated: tuple[str, ...], seat: int, name: str) -> tuple[str, ...]:
    return (*seated[:seat], name, *seated[seat + 1 :])


def _disagreements(deal: Branch, choices: dict[int, int], rules: Rules) -> Iterator[Disagreement]:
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
