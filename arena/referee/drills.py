"""Drills are positions that between them put every kind of turn to a bot, whatever it would choose to bid."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from arena.referee.boards import board_key
from arena.referee.live_deal import Board, DealtBoard, LiveDeal
from arena.rules import Call, Contract, IllegalMove, Rules, Seat, Variant

BOARDS_PER_DRILL = 4
_CANDIDATES = 400


class Drill(NamedTuple):
    """A drill is one kind of turn that `arena check` puts to a bot."""

    name: str
    seat: Seat
    """This is the bot's seat. N is always eldest."""
    calls: str
    """These calls are made for all four seats, before the bot takes over its own."""
    opens_hand: bool = False
    """Whether cards are also played for all four seats, until the bidder's hand is face up."""


def _drills(rules: Rules) -> Iterator[Drill]:
    """Yield all the drills. `drill_deals` silently leaves out any drill whose calls the rules forbid."""
    yield Drill("opening call", Seat.N, "")
    yield Drill("answering a prop", Seat.E, "prop")
    yield Drill("overcalling", Seat.S, "pass solo")
    yield Drill("late cop", Seat.N, "pass prop pass pass")
    yield Drill("raising a prop", Seat.N, "prop pass pass pass")
    yield Drill("choosing trumps", Seat.E, "pass abundance pass pass")
    yield Drill("prop_and_cop as proposer", Seat.N, "prop cop pass pass")
    yield Drill("prop_and_cop as acceptor", Seat.E, "prop cop pass pass")
    yield Drill("prop_and_cop as defender", Seat.S, "prop cop pass pass")
    for call in rules.bids:
        yield Drill(f"{call} as bidder", Seat.E, f"pass {call} pass pass")
        yield Drill(f"{call} as defender", Seat.N, f"pass {call} pass pass")
    yield Drill("open hand as bidder", Seat.E, "pass open_misere pass pass", opens_hand=True)
    yield Drill("open hand as defender", Seat.S, "pass open_misere pass pass", opens_hand=True)
    if Variant.GOULASH in rules.variants:
        yield Drill("goulash", Seat.E, "pass pass pass pass")


def drill_deals(rules: Rules) -> Iterator[tuple[Drill, LiveDeal]]:
    """Yield each drill that the rules allow, up to `BOARDS_PER_DRILL` times, each time with a deal set up for it.

    The boards come from a fixed seed, so every check plays the same deals.
    """
    boards = [DealtBoard(Board(0, 0, board_key("drills", 0, index), ("",) * 4), rules) for index in range(_CANDIDATES)]
    # A misère or an abundance declared would be over at once with an ordinary hand, so the boards are
    # sorted by the strength of E's hand, and each drill takes them from the end that suits its bid.
    boards.sort(key=lambda board: sum(card.rank for card in board.deal.hand(Seat.E)))
    for drill in _drills(rules):
        start = len(boards) // 2
        if "misere" in drill.calls:
            start = 0
        elif "abundance" in drill.calls:
            start = len(boards) - 1
        nearest = sorted(enumerate(boards), key=lambda numbered: abs(numbered[0] - start))
        live_deals = ((board, live) for _, board in nearest if (live := _set_up(drill, board)))
        for board, live in islice(live_deals, BOARDS_PER_DRILL):
            # No board is used twice, or a bot that keeps notes by deal id would take two drills for one deal.
            boards.remove(board)
            yield drill, live


def _set_up(drill: Drill, board: DealtBoard) -> LiveDeal | None:
    """Return the board played up to the start of the drill, or None if the rules or the cards do not allow that."""
    live = LiveDeal(board, rotation=0)
    with suppress(IllegalMove):
        for call in drill.calls.split():
            live.move(Call.parse(call))
        live.redeal()
        while drill.opens_hand and live.deal.to_move and not live.deal.open_seat:
            live.move(others_move(live))
        return None if live.deal.is_over else live
    return None


def others_move(live: LiveDeal) -> int:
    """Return a plain move for a seat that is not the bot's, chosen so that the deal goes on."""
    deal = live.deal
    if deal.contract is None:
        return Call.PASS
    is_bidder = deal.to_move in deal.bidders
    plays_high = is_bidder if deal.contract is Contract.ABUNDANCE_DECLARED else not is_bidder
    if deal.contract is Contract.ABUNDANCE and deal.trump is None:
        return deal.legal_ids[0]
    return (max if plays_high else min)(deal.legal_ids, key=lambda card: card % 13)
