"""Deals as JSON objects that need nothing else to be understood."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from arena.errors import ArenaError
from arena.referee.records import BoardRecord, DealRecord
from arena.results.plan import Plan
from arena.rules import PACK, SEATS, Deal, Rules, RulesError

_CARDS = [str(card) for card in PACK]
_SEATS = [str(seat) for seat in SEATS]


def exported(plan: Plan, boards: Iterable[BoardRecord]) -> Iterator[dict[str, Any]]:
    for board in boards:
        names = plan.names(board.match)
        for rotation in range(plan.rotations):
            yield from deal_lines(board, rotation, [names[place] for place in board.places(rotation)], plan.rules)


def deal_lines(board: BoardRecord, rotation: int, players: Sequence[str], rules: Rules) -> Iterator[dict[str, Any]]:
    """One, and one for each goulash. `players` are at N, E, S and W."""
    values = {str(contract): value for contract, value in rules.host_values.items()}
    first_move = 0
    for goulash, deal in enumerate(replayed(rules, board, rotation)):
        moves = range(first_move, first_move + len(deal.move_ids))
        first_move = moves.stop
        yield {
            "match": board.match,
            "board": board.number,
            "rotation": rotation,
            **({"goulash": goulash} if goulash else {}),
            "variants": [str(variant) for variant in rules.variants],
            **({"values": values} if values else {}),
            "dealer": _SEATS[deal.dealer],
            "turned": _CARDS[deal.turned],
            "players": _by_seat(players),
            "hands": _by_seat([_CARDS[card] for card in deal.dealt(seat)] for seat in SEATS),
            "calls": [[_SEATS[seat], str(call)] for seat, call in deal.calls],
            "contract": deal.contract and str(deal.contract),
            "bidders": [_SEATS[seat] for seat in deal.bidders],
            "trump": deal.trump and str(deal.trump),
            "play": [_CARDS[card] for card in deal.played_ids],
            "tricks": _by_seat(deal.tricks),
            "chips": _by_seat(deal.chips),
            **_incidents(board.deals[rotation], moves),
        }


def replayed(rules: Rules, board: BoardRecord, rotation: int) -> list[Deal]:
    try:
        return board.replay(rotation, rules)
    except (RulesError, IndexError) as error:
        raise ArenaError(f"match {board.match}, board {board.number}, rotation {rotation}: {error}") from None


def _by_seat(values: Iterable[object]) -> dict[str, object]:
    return dict(zip(_SEATS, values, strict=True))


def _incidents(record: DealRecord, moves: range) -> dict[str, object]:
    """The faults and notes of some of a deal's moves, which are numbered afresh from zero."""
    faults: dict[int, dict[str, Any]] = {}
    for fault in record.faults:
        if fault.move in moves:
            entry = faults.setdefault(fault.seat, {"seat": _SEATS[fault.seat], "kind": fault.kind, "substituted": []})
            if fault.substituted:
                entry["substituted"].append(fault.move - moves.start)
    notes = [{"move": move - moves.start, "text": text} for move, text in record.notes if move in moves]
    return {"faults": list(faults.values()), **({"notes": notes} if notes else {})}
