"""Playing a recorded deal again with another bot in one seat, asking nobody what the record already says.

Until that bot parts from the record, the other seats' moves are taken from it. That is sound only for bots whose moves
depend on the turn alone, so some are asked anyway, from the middle of a deal. If one answers differently, fails or
takes reports, the sitting is played again with every turn asked.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from arena.bots.failures import BotFailure
from arena.referee.live_deal import Board, DealtBoard, LiveDeal
from arena.referee.records import DealRecord
from arena.referee.sitting import NewPlayer, OnProgress, Sitting
from arena.rules import PACK, Rules, Seat

NO_RECORD = DealRecord(b"", None, (), (0, 0, 0, 0))
"""A branch of this is a whole deal."""
NEVER = 1000
"""Later than any move."""
_FIRST_CHECKED, _CHECKED_ONE_IN, _LAST_CHECKED = 8, 8, 400
_LATEST_CHECK = 48
"""A move after which a full deal still has choices to make."""

Choices = tuple[tuple[int, int], ...]
"""Where a bot differs from a record: the index of each move, and what the bot would do there."""


class Branch(NamedTuple):
    """A deal to play, and the record that it follows for as long as it can."""

    board: Board
    rotation: int
    seated: tuple[str, ...]
    """The entries at N, E, S and W. If the branch cannot leave the record, the others may be `NOBODY`."""
    record: DealRecord
    seat: int
    """Of the bot that may part from the record."""
    start: int = 0
    """Before this move the record stands, whatever that bot would do."""
    stop: int = NEVER
    """If it has not parted by this move, it is taken to agree with the rest."""
    choices: Choices | None = None
    """The moves before `start` at which this bot would have differed from the record.

    If None, the bot is asked again to find them.
    """

    @property
    def is_whole(self) -> bool:
        return not self.record.moves


class Branched(NamedTuple):
    """A branch that has been played."""

    record: DealRecord
    choices: Choices


class _NeedsWholeDeals(Exception):
    def __init__(self, entry: str) -> None:
        self.entry = entry


def play_branches(
    branches: Sequence[Branch],
    rules: Rules,
    seat: NewPlayer,
    seconds: float | None,
    progress: OnProgress,
    whole: set[str],
    dealt: Sequence[DealtBoard] = (),
) -> list[Branched]:
    """Play the branches and return their records. One set of processes plays them all, so no two may share a board.

    Those that do not fit in `seconds` are left out, from the end. `whole` has the entries that are known to need
    whole deals, and any that is found to is added.
    """

    def tables() -> Iterator[_BranchTable]:
        for index, (branch, each) in enumerate(zip(branches, dealt or repeat(None), strict=False)):
            is_checked = index < _FIRST_CHECKED or (index < _LAST_CHECKED and not index % _CHECKED_ONE_IN)
            yield _BranchTable(each or DealtBoard(branch.board, rules), branch, bool(whole), is_checked)

    entries = len({name for branch in branches for name in branch.seated})
    while True:
        try:
            with Sitting(rules, seat, progress) as sitting:
                return [table.result() for table in sitting.play(tables(), entries, seconds)]
        except _NeedsWholeDeals as failure:
            whole.add(failure.entry)


class _BranchTable(LiveDeal):
    __slots__ = ("_asked_from", "_branch", "_choices", "_skips", "_stop")

    def __init__(self, dealt: DealtBoard, branch: Branch, is_whole: bool, is_checked: bool) -> None:
        super().__init__(dealt, branch.rotation, branch.seated)
        self._branch, self._choices = branch, list[tuple[int, int]]()
        self.is_on_record = not branch.is_whole
        self._stop = NEVER if is_whole else branch.stop
        # A check begins anywhere, as a parting may. Going by the record's length would hint at how the deal ends.
        first = dealt.board.key[0] % _LATEST_CHECK if is_checked and self.is_on_record else NEVER
        self._asked_from = [0 if is_whole and name else first if name else NEVER for name in branch.seated]
        own = 0 if branch.choices is None else branch.start
        self._asked_from[branch.seat] = min(own, self._asked_from[branch.seat])
        self._skips = [self.is_on_record and bool(start or self._stop < NEVER) for start in self._asked_from]

    def catch_up(self) -> None:
        moves, record, asked_from, deal = self._moves, self._branch.record, self._asked_from, self.deal
        first = index = len(moves)
        for move in record.moves[first:]:
            if (seat := deal.to_move) is None or asked_from[seat] <= index < self._stop:
                break
            deal.apply_id(move)
            index += 1
        moves += record.moves[first:index]
        if record.notes:
            self._notes += [note for note in record.notes if first <= note[0] < index]
        self.is_on_record = index < len(record.moves)

    def move(self, move: int) -> None:
        index, seat, branch = len(self._moves), self.deal.to_move, self._branch
        is_legal = 0 <= move < len(PACK) and move in self.deal.legal_ids
        if self.is_on_record and is_legal and seat is not None:
            recorded, is_own = branch.record.moves[index], seat == branch.seat
            if index < branch.start or not is_own:
                known = dict(branch.choices or ()) if is_own else {}
                if move != known.get(index, recorded):
                    self._require_whole(seat)
            if move != recorded and index < branch.start:
                self._choices += [(index, move)] if is_own else []
                move = recorded
            self.is_on_record = move == recorded and index + 1 < len(branch.record.moves)
        super().move(move)

    def substitute(self, failure: BotFailure) -> None:
        assert self.deal.to_move is not None
        self._require_whole(self.deal.to_move)
        if len(self._moves) < self._branch.start:
            # The record stands here, but a bot that failed must not seem to have agreed with it.
            seat = self.deal.to_move
            self.move(self._branch.record.moves[len(self._moves)])
            super().fine(seat, failure)
        else:
            super().substitute(failure)

    def fine(self, seat: Seat, failure: BotFailure) -> None:
        self._require_whole(seat)
        super().fine(seat, failure)

    def report(self, seat: Seat) -> bytes:
        self._require_whole(seat)
        return super().report(seat)

    def result(self) -> Branched:
        return Branched(self.record(), tuple(self._choices))

    def _require_whole(self, seat: Seat) -> None:
        if self._skips[seat]:
            raise _NeedsWholeDeals(self.seated[seat])
