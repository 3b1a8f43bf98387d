"""A board as the replay viewer reads it. The viewer knows no rules, so whatever needs them is worked out here.

Lists of cards and moves are strings with spaces, and lists of seats are strings of letters, which keeps a board small.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.referee.boards import Seating
from arena.referee.records import BoardRecord, DealRecord
from arena.report.figures import counted
from arena.report.wording import spelled
from arena.rules import SEATS, Contract, Deal, Rules


class Advice(NamedTuple):
    """Advice is what a coach would have chosen in place of one move."""

    coach: str
    move: str
    """The move is written as `SA` for a card, `solo` for a call, or `S` for trumps."""
    loss: int | None
    """The coach's move, with the coach playing on, gained this many chips over the move made. It is None if unknown."""


def board_data(
    board: BoardRecord, names: Sequence[str], rules: Rules, advice: Mapping[int, Mapping[int, Advice]] | None = None
) -> dict[str, Any]:
    """Return all the rotations of a board, as JSON data for the viewer.

    `names` are the match's entries. `advice` is by rotation, then by move. Raises `IllegalMove` on a bad record.
    """
    return {
        "match": board.match,
        "board": board.number,
        "rotations": [
            {
                "label": ("New", "Old")[rotation] if board.seating is Seating.ARMS else str(rotation),
                "players": [names[place] for place in board.places(rotation)],
                "scores": [record.score(seat) for seat in SEATS],
                "fined": "".join(str(seat) for seat in SEATS if record.score(seat) != record.chips[seat]),
                "deals": list(_deals(board, rotation, rules)),
                **_incidents(record),
                **({"advice": _advice(advice[rotation])} if advice and advice.get(rotation) else {}),
            }
            for rotation, record in enumerate(board.deals)
        ],
    }


def _incidents(record: DealRecord) -> dict[str, Any]:
    """Return a deal's notes and faults, each with its move's number. The numbers run on through any goulashes."""
    return {
        "notes": {str(move): text for move, text in record.notes},
        "faults": [[fault.move, str(SEATS[fault.seat]), fault.kind, fault.substituted] for fault in record.faults],
    }


def _advice(by_move: Mapping[int, Advice]) -> dict[str, Any]:
    return {str(number): each._replace(move=_accented(each.move))._asdict() for number, each in by_move.items()}


def _accented(moves: str) -> str:
    """Put the accent on misère. The underscores stay, since spaces part one move from the next."""
    return moves.replace("misere", spelled("misere"))


def _deals(board: BoardRecord, rotation: int, rules: Rules) -> Iterator[dict[str, Any]]:
    """Yield the viewer's data for one rotation's deal, and for any goulashes that followed it."""
    for deal in board.replay(rotation, rules):
        yield {"hands": [" ".join(map(str, reversed(deal.dealt(seat)))) for seat in SEATS], **public_deal_data(deal)}


def public_deal_data(deal: Deal) -> dict[str, Any]:
    """Return what every seat knows of a deal so far, as JSON data for the viewer.

    `playFrom` is the number of moves before the first card, and `openFrom` the number before a hand is laid open.
    """
    moves = [(seat, str(call)) for seat, call in deal.calls]
    names_trumps = deal.contract is Contract.ABUNDANCE
    play_from = len(moves) + names_trumps
    if names_trumps and deal.trump:
        moves.append((deal.bidders[0], str(deal.trump)))
    moves += zip(deal.played_by, map(str, deal.played), strict=True)
    return {
        "dealer": str(deal.dealer),
        "turned": str(deal.turned),
        "movers": "".join(str(seat) for seat, _ in moves),
        "moves": _accented(" ".join(move for _, move in moves)),
        "calls": len(deal.calls),
        "playFrom": play_from,
        "winners": "".join(str(trick.winner) for trick in deal.tricks_played),
        **({"open": str(deal.open_seat), "openFrom": play_from + len(SEATS)} if deal.open_seat else {}),
        "bidders": "".join(map(str, deal.bidders)),
        **_contract(deal),
        **({"result": _result(deal)} if deal.is_over else {}),
    }


def _contract(deal: Deal) -> dict[str, Any]:
    if not deal.contract:
        return {}
    return {
        "contract": spelled(deal.contract),
        "trump": deal.trump and str(deal.trump),
        "needs": counted(deal.contract.target, "trick") if deal.contract.target else "no tricks",
    }


def _result(deal: Deal) -> str:
    if not deal.contract:
        return "thrown in, and a goulash follows" if deal.goulash_follows else "thrown in"
    tricks = sum(deal.tricks[seat] for seat in deal.bidders)
    return f"{'made' if deal.is_made else 'lost'} with {counted(tricks, 'trick')}"
