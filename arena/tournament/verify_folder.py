"""Checking a whole results folder against its own seed and the rules."""

from arena.errors import ArenaError
from arena.referee.boards import Layout, board_key
from arena.referee.records import BoardRecord
from arena.rules import substitute
from arena.tournament.comparison import Judge
from arena.tournament.export import replayed
from arena.tournament.plan import Plan
from arena.tournament.store import Results
from arena.tournament.stretch import Totals


def verify_folder(results: Results) -> int:
    """Return the number of deals checked, or raise `ArenaError` for the first thing that is wrong."""
    plan, length = results.plan, results.boards_per_match()
    due = ((match, number) for match in range(len(plan.matches)) for number in range(length))
    for stretch, boards in results.stretches():
        for board in boards:
            expected = next(due, None)
            if expected is None or (board.match, board.number) < expected:
                raise ArenaError(f"match {board.match}, board {board.number} is repeated, or is not in the schedule")
            if (board.match, board.number) > expected:
                raise _missing(expected)
            _check_board(plan, board)
        if not boards or stretch.boards != len(boards) or Totals.of(boards).to_json() != stretch.totals:
            raise ArenaError(
                f"match {stretch.match}, from board {stretch.first}: the totals behind the table differ from the deals"
            )
    if expected := next(due, None):
        raise _missing(expected)
    if length != (Judge(results).due_boards() if plan.is_paired else plan.boards_per_match):
        raise ArenaError(f"the run should not have stopped after {length:,} boards")
    return len(plan.matches) * length * plan.rotations


def _missing(board: tuple[int, int]) -> ArenaError:
    return ArenaError(f"match {board[0]}, board {board[1]} is missing")


def _check_board(plan: Plan, board: BoardRecord) -> None:
    where = f"match {board.match}, board {board.number}"
    if board.layout != Layout.of(board_key(plan.seed, board.match, board.number)):
        raise ArenaError(f"{where}: the cards are not those that the seed gives")
    if len(board.deals) != plan.rotations:
        raise ArenaError(f"{where} has {len(board.deals)} rotations, not {plan.rotations}")
    for rotation, record in enumerate(board.deals):
        deal = replayed(plan, board, rotation)[-1] if record.moves else None
        if not deal or not deal.is_over or deal.goulash_follows:
            raise ArenaError(f"{where}, rotation {rotation}: the moves stop before the deal is over")
        if (record.contract, record.bidders, record.chips) != (deal.contract, deal.bidders, deal.chips):
            raise ArenaError(f"{where}, rotation {rotation}: the contract or the chips do not follow from the moves")
        if not _faults_agree(plan, board, rotation):
            raise ArenaError(f"{where}, rotation {rotation}: a fault does not agree with the substitute's move")


def _faults_agree(plan: Plan, board: BoardRecord, rotation: int) -> bool:
    record = board.deals[rotation]
    if any(fault.move >= len(record.moves) for fault in record.faults):
        return False
    substituted = {fault.move: fault.seat for fault in record.faults if fault.substituted}
    if not substituted:
        return True
    for index, (deal, move) in enumerate(board.positions(rotation, plan.rules)):
        if index in substituted and (deal.to_move, substitute(deal)) != (substituted[index], move):
            return False
    return True
