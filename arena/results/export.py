"""The export, in which each deal is a JSON object that needs nothing else to be understood."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.referee.chunks import Chunk
from arena.referee.records import BoardRecord, DealRecord
from arena.results.parallel import in_order
from arena.results.plan import Plan
from arena.results.store import Results, unpacked
from arena.rules import CALLS, PACK, SEATS, Deal, Rules, RulesError

_CARDS, _SEATS, _CALLS = ([str(each) for each in kind] for kind in (PACK, SEATS, CALLS))
_encode = json.JSONEncoder(check_circular=False).encode


def exported(plan: Plan, boards: Iterable[BoardRecord]) -> Iterator[dict[str, Any]]:
    """Yield the export's object for each deal of these boards."""
    for board in boards:
        names = plan.names(board.match)
        for rotation in range(plan.rotations):
            yield from deal_lines(board, rotation, [names[place] for place in board.places(rotation)], plan.rules)


def exported_bytes(results: Results, jobs: int) -> Iterator[bytes]:
    """Yield the whole export as JSON lines, a chunk at a time, using up to `jobs` processes."""
    return in_order(partial(_chunk_bytes, results.plan, results.folder), results.packed_chunks(), jobs)


def _chunk_bytes(plan: Plan, folder: Path, chunk: Chunk) -> bytes:
    return json_lines(exported(plan, unpacked(chunk, folder)))


def json_lines(lines: Iterable[dict[str, Any]]) -> bytes:
    """Return the objects as JSON, each on a line of its own."""
    return "".join([_encode(line) + "\n" for line in lines]).encode()


def deal_lines(board: BoardRecord, rotation: int, players: Sequence[str], rules: Rules) -> Iterator[dict[str, Any]]:
    """Yield the object for one rotation of a board, and one for each goulash after it. `players` are at N, E, S, W."""
    values = {str(contract): value for contract, value in rules.host_values.items()}
    record, first_move = board.deals[rotation], 0
    deals = replayed(rules, board, rotation)
    first_hands = board.layout.deal(board.number, rules).hand_ids
    for goulash, deal in enumerate(deals):
        moves = range(first_move, first_move + len(deal.move_ids))
        first_move = moves.stop
        hands = [bytes(deal.dealt(seat)) for seat in SEATS] if goulash else first_hands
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
            "hands": _by_seat([list(_named(hand)) for hand in hands]),
            "calls": [[_SEATS[seat], _CALLS[call]] for seat, call in deal.calls],
            "contract": deal.contract and str(deal.contract),
            "bidders": [_SEATS[seat] for seat in deal.bidders],
            "trump": deal.trump and str(deal.trump),
            "play": [_CARDS[card] for card in deal.played_ids],
            "tricks": _by_seat(deal.tricks),
            "chips": _by_seat(deal.chips),
            **(_incidents(record, moves) if record.faults or record.notes else {"faults": []}),
        }


@lru_cache(maxsize=len(SEATS))
def _named(hand: bytes) -> tuple[str, ...]:
    return tuple([_CARDS[card] for card in hand])


def replayed(rules: Rules, board: BoardRecord, rotation: int) -> list[Deal]:
    """Return one rotation's finished deal, followed by any goulashes. Raises `ArenaError` if a move is illegal."""
    try:
        return board.replay(rotation, rules)
    except (RulesError, IndexError) as error:
        raise ArenaError(f"match {board.match}, board {board.number}, rotation {rotation}: {error}") from None


def _by_seat(values: Iterable[object]) -> dict[str, object]:
    north, east, south, west = values
    return {"N": north, "E": east, "S": south, "W": west}


def _incidents(record: DealRecord, moves: range) -> dict[str, object]:
    """Return the faults and notes of some of a record's moves, with those moves numbered afresh from zero."""
    faults: dict[int, dict[str, Any]] = {}
    for fault in record.faults:
        if fault.move in moves:
            entry = faults.setdefault(fault.seat, {"seat": _SEATS[fault.seat], "kind": fault.kind, "substituted": []})
            if fault.substituted:
                entry["substituted"].append(fault.move - moves.start)
    notes = [{"move": move - moves.start, "text": text} for move, text in record.notes if move in moves]
    return {"faults": list(faults.values()), **({"notes": notes} if notes else {})}
