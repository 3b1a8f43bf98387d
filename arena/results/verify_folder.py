"""Checking a whole results folder against its own seed and the rules.

Each scheduled board must be stored exactly once, with the cards that the plan gives, and its moves must lead to the
stored chips and totals. A comparison must stop where its test does, and each cut must follow from the ratings. A
published copy that has no seed is checked against its boards' keys.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from arena.errors import ArenaError
from arena.referee.chunks import MAX_BOARDS, Chunk, Totals
from arena.referee.records import BoardRecord
from arena.results.export import replayed
from arena.results.parallel import in_order
from arena.results.plan import Kind, Plan
from arena.results.store import Results, unpacked
from arena.rules import substitute


def verify_folder(results: Results, jobs: int = 1) -> int:
    """Referee a folder's deals again, and return their number. Raises `ArenaError` for the first thing wrong."""
    plan, lengths = results.plan, results.lengths()
    for _ in in_order(partial(_check_chunk, plan, results.folder), _as_scheduled(results), jobs):
        pass
    due = plan.lengths
    if plan.kind is Kind.COMPARISON:
        from arena.results.comparison import ComparisonReader  # It needs numpy, which is slow to load.

        due = [ComparisonReader(results).due_boards()]
    if list(lengths) != list(due):
        raise ArenaError(f"the run should not have stopped after {lengths[0]:,} boards")
    if plan.stages:
        from arena.results.cuts import check_cuts

        check_cuts(results)
    return results.deals_planned() if plan.keys is None else len(plan.keys) * plan.rotations


def _as_scheduled(results: Results) -> Iterator[Chunk]:
    """Yield the stored chunks, and raise `ArenaError` unless they hold each scheduled board exactly once."""
    plan, lengths = results.plan, results.lengths()
    due: Iterator[tuple[int, int]] = (
        (match, number) for match, length in enumerate(lengths) for number in range(length)
    )
    for match, number in plan.keys or ():
        if not (0 <= match < len(plan.matches) and 0 <= number < lengths[match]):
            raise ArenaError(f"match {match}, board {number} has a key, but is not in the schedule")
    if plan.keys is not None and plan.kind is not Kind.LEAGUE:
        # The run was published before its end, and claims only the boards that have keys.
        due = iter(sorted(plan.keys))
    for chunk in results.packed_chunks():
        # The range is capped for speed. A chunk that claims too many boards fails when it is unpacked.
        for number in range(chunk.first, chunk.first + min(max(chunk.boards, 1), MAX_BOARDS)):
            expected = next(due, None)
            if expected is None or (chunk.match, number) < expected:
                raise ArenaError(f"match {chunk.match}, board {number} is repeated, or is not in the schedule")
            if (chunk.match, number) > expected:
                raise _missing(expected)
        yield chunk
    if expected := next(due, None):
        raise _missing(expected)


def _check_chunk(plan: Plan, folder: Path, chunk: Chunk) -> None:
    """Check each board of a chunk, and that the chunk's stored totals follow from its boards."""
    boards = unpacked(chunk, folder)
    if is_whole := 0 < len(boards) == chunk.boards <= MAX_BOARDS:
        for board in boards:
            _check_board(plan, board)
    if not is_whole or Totals.of(boards).to_json() != chunk.totals:
        raise ArenaError(
            f"match {chunk.match}, from board {chunk.first}: the totals behind the table differ from the deals"
        )


def _missing(board: tuple[int, int]) -> ArenaError:
    return ArenaError(f"match {board[0]}, board {board[1]} is missing")


def _check_board(plan: Plan, board: BoardRecord) -> None:
    where = f"match {board.match}, board {board.number}"
    if board.layout != plan.boards(board.match, [board.number])[0].cards:
        raise ArenaError(f"{where}: the cards are not those that {'were set' if plan.set_boards else 'the seed gives'}")
    if len(board.deals) != plan.rotations:
        raise ArenaError(f"{where} has {len(board.deals)} rotations, not {plan.rotations}")
    for rotation, record in enumerate(board.deals):
        deal = replayed(plan.rules, board, rotation)[-1] if record.moves else None
        if not deal or not deal.is_over or deal.goulash_follows:
            raise ArenaError(f"{where}, rotation {rotation}: the moves stop before the deal is over")
        if (record.contract, record.bidders, record.chips) != (deal.contract, deal.bidders, deal.chips):
            raise ArenaError(f"{where}, rotation {rotation}: the contract or the chips do not follow from the moves")
        if not _faults_agree(plan, board, rotation):
            raise ArenaError(f"{where}, rotation {rotation}: a fault does not agree with the substitute's move")


def _faults_agree(plan: Plan, board: BoardRecord, rotation: int) -> bool:
    """Return whether each move that a fault calls the substitute's is the move that the substitute would make."""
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
