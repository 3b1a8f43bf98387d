"""Choosing a card: try each on many layouts, by playouts and, near the end, by exact search as well."""

from collections.abc import Sequence

from endgame import solve
from guessing import likely_layouts
from masks import SUIT_MASKS, Layout, highest, lowest, mask_of, runs
from playout import Point, Terms, play_out
from racing import race

from arena.rules import PACK, lowest_card
from arena.sdk import Card, Turn

TRIALS = 800
ENDGAME_TRIALS = 240
ENDGAME_TRICKS = 4
"""Each trick more makes the exact search several times dearer."""
MISERE_ENDGAME_TRICKS = 3
"""A misère that can be made is not settled until its last card, so less of the search is cut off."""
TRICK_BONUS = 0.15
"""A share of the stake. Tricks vary less than chips, so they show the better card in fewer playouts."""


def best_card(turn: Turn[Card]) -> Card:
    assert turn.contract is not None
    terms, point = Terms(turn.rules, turn.contract, turn.bidders, turn.trump), _point(turn)
    tricks_left = len(turn.hand)
    if terms.payments[point.taken] == terms.payments[point.taken + tricks_left]:
        return lowest_card(turn.legal)

    side = 1 if turn.seat in turn.bidders else -1
    bonus = 0 if terms.is_misere else TRICK_BONUS * turn.rules.values[turn.contract]
    is_endgame = tricks_left <= (MISERE_ENDGAME_TRICKS if terms.is_misere else ENDGAME_TRICKS)

    def value(layout: Layout, card: int) -> float:
        tricks = play_out(terms, layout, point, card)
        quick = terms.payments[tricks] + bonus * tricks
        # The real players are neither perfect nor as blunt as the policy, so both opinions count.
        return quick + solve(terms, layout, point, card) if is_endgame else quick

    def score(layout: Layout, cards: Sequence[int]) -> list[float]:
        return [side * value(layout, card) for card in cards]

    choice = race(
        _candidates(turn, terms, point), likely_layouts(turn, turn.rng), score, ENDGAME_TRIALS if is_endgame else TRIALS
    )
    return _card(choice)


def _candidates(turn: Turn[Card], terms: Terms, point: Point) -> list[int]:
    """One card from each run of equals: the one that a partner will read rightly, as the ace from ace and king."""
    winners = mask_of(card for card in turn.legal if not point.placed or card.beats(_card(point.best), turn.trump))
    groups = runs(mask_of(turn.legal), mask_of(turn.unseen) | point.best)
    if terms.is_misere:
        # Ties go to the first, and at misère it is high cards that one wants to be rid of.
        return [lowest(run) if run & winners else highest(run) for run in reversed(groups)]
    return [highest(run) if run & winners else lowest(run) for run in groups]


def _card(bit: int) -> Card:
    return PACK[bit.bit_length() - 1]


def _point(turn: Turn[Card]) -> Point:
    taken, trick = sum([turn.tricks[seat] for seat in turn.bidders]), turn.current_trick
    if not trick:
        return Point(int(turn.seat), taken)
    winner, best = trick.winning
    return Point(int(turn.seat), taken, len(trick.cards), SUIT_MASKS[trick.led], 1 << best, int(winner))
