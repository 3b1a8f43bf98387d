"""This module plays boards in each of their four rotations, or in both arms of a comparison.

Each rotation or arm is a sitting of its own, with fresh processes, so that no bot meets a board twice.
"""

from collections.abc import Iterator, Sequence

from arena.referee.boards import ROTATIONS, Seating
from arena.referee.branches import Branch, play_branches
from arena.referee.live_deal import Board, DealtBoard, LiveDeal
from arena.referee.records import BoardRecord, DealRecord
from arena.referee.sitting import NewPlayer, OnProgress, Sitting
from arena.rules import Rules


def play_rotations(
    boards: Sequence[Board], rules: Rules, new_player: NewPlayer, seconds: float | None, progress: OnProgress
) -> list[BoardRecord]:
    """Play the boards in all four rotations, and return their records.

    Only the first rotation is timed. It has a quarter of `seconds`, and boards that do not fit are left out, from the
    end. The other three rotations play the same boards, however long that takes.
    """
    dealt, first = _first_rotation(boards, rules, new_player, seconds and seconds / ROTATIONS, progress)
    rotations = [first]
    for rotation in range(1, ROTATIONS):
        with Sitting(rules, new_player, _after(rotation * len(dealt), progress)) as sitting:
            live_deals = sitting.play((LiveDeal(each, rotation) for each in dealt), _entries(boards), None)
            rotations.append([live.record() for live in live_deals])
    return _records(dealt, rotations)


def play_arms(
    boards: Sequence[Board], rules: Rules, new_player: NewPlayer, seconds: float, progress: OnProgress, whole: set[str]
) -> list[BoardRecord]:
    """Play the boards in both arms of a comparison, and return the records of those that fit in `seconds`.

    The new bot plays whole deals, and the old bot's deals are branches of them. `whole` is as for `play_branches`.
    """
    seconds_per_arm = seconds / Seating.ARMS.deals_per_board
    dealt, first = _first_rotation(_until_repeated(boards), rules, new_player, seconds_per_arm, progress)
    branches = []
    for each, record in zip(dealt, first, strict=True):
        seated = each.board.seated(rotation=1)
        branches.append(Branch(each.board, 1, seated, record, seated.index(each.board.entries[1])))
        # A fault may be one of time, and so need not come again at the same turn.
        whole.update(seated[fault.seat] for fault in record.faults if fault.seat != branches[-1].seat)
    # The old bot may be far slower than the new, so its arm is timed as well.
    second = play_branches(branches, rules, new_player, seconds_per_arm, _after(len(dealt), progress), whole, dealt)
    return _records(dealt, [first, [each.record for each in second]])


def _until_repeated(boards: Sequence[Board]) -> Sequence[Board]:
    """Return the boards before the first that repeats a layout.

    A board that a person has set comes again for each seat, and must then wait for another block's processes.
    """
    packs = set()
    for index, board in enumerate(boards):
        if board.layout:
            if board.layout.pack in packs:
                return boards[:index]
            packs.add(board.layout.pack)
    return boards


def _first_rotation(
    boards: Sequence[Board], rules: Rules, new_player: NewPlayer, seconds: float | None, progress: OnProgress
) -> tuple[list[DealtBoard], list[DealRecord]]:
    """Play the first rotation of as many boards as fit in `seconds`, and return those boards and their records."""
    dealt: list[DealtBoard] = []

    def live_deals() -> Iterator[LiveDeal]:
        for board in boards:
            dealt.append(DealtBoard(board, rules))
            yield LiveDeal(dealt[-1], 0)

    with Sitting(rules, new_player, progress) as sitting:
        records = [live.record() for live in sitting.play(live_deals(), _entries(boards), seconds)]
    return dealt[: len(records)], records


def _entries(boards: Sequence[Board]) -> int:
    """Count the different entries that play these boards."""
    return len({name for board in boards for name in board.entries})


def _after(deals: int, progress: OnProgress) -> OnProgress:
    """Wrap `progress` for a sitting that begins when this many deals have already been played."""
    return lambda more: progress(deals + more)


def _records(dealt: Sequence[DealtBoard], rotations: Sequence[Sequence[DealRecord]]) -> list[BoardRecord]:
    return [
        BoardRecord(each.board.match, each.board.number, each.layout, tuple(deals), each.board.seating)
        for each, *deals in zip(dealt, *rotations, strict=False)
    ]
