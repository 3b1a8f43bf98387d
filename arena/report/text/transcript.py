"""A whole deal as text."""

from collections.abc import Iterator, Sequence

from arena.referee.records import DealRecord
from arena.report.figures import chips_and_fines
from arena.report.text.position import contract_text, hand_text
from arena.rules import SEATS, Contract, Deal


def transcript(deals: Sequence[Deal], record: DealRecord, players: Sequence[str]) -> Iterator[str]:
    """Yield the lines that show a deal: the hands, the moves with any faults and notes, and the chips.

    `deals` are the finished deal and any goulashes that followed it. Each line of moves begins with the number of its
    first move.
    """
    width, move = max(map(len, players)), 0
    for deal in deals:
        yield f"\n{'Goulash. ' if deal.thrown_in else ''}{deal.dealer} deals and turns {deal.turned}."
        for seat in SEATS:
            yield f"  {seat}  {players[seat]:{width}}  {hand_text(deal.dealt(seat))}"
        yield "\nMove"
        for count, text in _rounds(deal):
            yield f"{move:4}  {text}"
            yield from _incidents(record, range(move, move + count))
            move += count
        yield f"\n{outcome_text(deal)}"
    paid = [chips_and_fines(chips, chips - record.score(seat)) for seat, chips in enumerate(record.chips)]
    yield "Chips: " + ", ".join(f"{players[seat]} {paid[seat]}" for seat in SEATS)


def outcome_text(deal: Deal) -> str:
    """Return a finished deal's contract and result, or say that it was thrown in."""
    if not deal.contract:
        return "The deal is thrown in."
    tricks = sum(deal.tricks[seat] for seat in deal.bidders)
    result = f"{'Made' if deal.is_made else 'Lost'}, with {tricks} {'trick' if tricks == 1 else 'tricks'}"
    return f"Contract: {contract_text(deal.view(SEATS[0]))}. {result}."


def _rounds(deal: Deal) -> Iterator[tuple[int, str]]:
    """Yield each round of calls, any choice of trumps and each trick, as its number of moves and its text."""
    for start in range(0, len(deal.calls), 4):
        calls = deal.calls[start : start + 4]
        yield len(calls), "  ".join(f"{seat} {call}" for seat, call in calls)
    if deal.contract is Contract.ABUNDANCE and deal.trump:
        yield 1, f"{deal.bidders[0]} names {deal.trump.name.lower()}"
    for trick in deal.tricks_played:
        yield len(trick.cards), f"{trick}   won by {trick.winner}"


def _incidents(record: DealRecord, moves: range) -> Iterator[str]:
    for fault in record.faults:
        if fault.move in moves:
            consequence = "the substitute moved" if fault.substituted else "the move stood"
            yield f"        move {fault.move}: {SEATS[fault.seat]} had a fault ({fault.kind}), and {consequence}"
    for move, text in record.notes:
        if move in moves:
            yield f"        move {move}: {text!r}"
