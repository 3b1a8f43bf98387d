"""A branch is a recorded deal played again with another bot in one seat. Comparisons, reviews and tunings use them.

Two similar bots agree on most moves, so most of a branch repeats its record, and to ask all four bots again would be
waste. A branch therefore begins *on the record*: the bot under test is asked for its moves, and the other seats' moves
are copied. At the first move where that bot differs, the branch *parts* from the record, and from there every seat is
asked as usual.

That is the plain sort of branch. Methods of `Branch` make the other sorts:

- `quiz` asks a bot what it would do at each of a seat's turns, and never parts from the record.
- `takeover` follows the record up to a given move, and gives the seat to another bot from there.
- `with_move` replaces one of the bot's moves, and lets the bot play on.
- `until` lets the bot part from the record only before a given move.
- `whole` has no record, and so is an ordinary deal.

After a parting, the other bots join in mid-deal. That is sound only for a bot whose moves depend on the turn alone, so
some branches are spot checks, in which the other bots are asked from an arbitrary move on and must repeat the record. A
bot that answers differently, fails or takes reports *needs whole deals*. The sitting is then abandoned, and played
again with every turn asked.
"""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from arena.bots.failures import BotFailure
from arena.referee.live_deal import NOBODY, Board, DealtBoard, LiveDeal
from arena.referee.records import DealRecord
from arena.referee.sitting import NewPlayer, OnProgress, Sitting
from arena.rules import PACK, Rules, Seat

_NO_RECORD = DealRecord(b"", None, (), (0, 0, 0, 0))
"""A branch of this empty record is a whole deal."""
_NEVER = 1000
"""This index is later than any move."""
_FIRST_CHECKED, _CHECKED_ONE_IN, _LAST_CHECKED = 8, 8, 400
"""A sitting spot-checks its first 8 branches, and then one in 8 of its first 400."""
_LATEST_CHECK = 48
"""A spot check begins before this move, so that a deal that is played out still has choices left to check."""

Choices = tuple[tuple[int, int], ...]
"""A bot's choices say where it differs from a record: the index of each such move, and what the bot would do there."""


class Branch(NamedTuple):
    """A branch is a deal to play, with the record that it follows for as long as it can.

    By default the bot at `seat` may part from the record at any move. The methods make the other sorts of branch.
    """

    board: Board
    rotation: int
    seated: tuple[str, ...]
    """These are the entries at N, E, S and W. In a quiz, three of them are `NOBODY`."""
    record: DealRecord
    seat: int
    """This is the seat of the bot under test, which alone may part from the record."""
    start: int = 0
    """Before this move the record stands, whatever the bot under test would do."""
    stop: int = _NEVER
    """If the bot under test has not parted from the record by this move, it is taken to agree with the rest."""
    choices: Choices | None = None
    """These are the moves before `start` at which the bot under test is known to differ from the record.

    They spare the bot those earlier turns. If this is None, the bot is asked for its moves from the first.
    """

    @staticmethod
    def whole(board: Board, seat: int) -> "Branch":
        """Make a branch that has no record to follow, so that the board's entries play the whole deal."""
        return Branch(board, 0, board.entries, _NO_RECORD, seat)

    def quiz(self, entry: str) -> "Branch":
        """Make a branch that puts each of the seat's recorded turns to `entry`, and never leaves the record.

        The result's `choices` say where the entry disagreed. No other bot is started.
        """
        seated = tuple(entry if each == self.seat else NOBODY for each in range(len(self.seated)))
        return self._replace(seated=seated, start=_NEVER)

    def takeover(self, entry: str, start: int, choices: Choices) -> "Branch":
        """Make a branch in which `entry` takes over the seat at move `start`. `choices` come from a quiz of it."""
        seated = tuple(entry if each == self.seat else name for each, name in enumerate(self.seated))
        return self._replace(seated=seated, start=start, choices=choices)

    def with_move(self, index: int, move: int) -> "Branch":
        """Make a branch in which `move` is made for the bot in place of its move at `index`, and it then plays on."""
        moves = self.record.moves
        record = DealRecord(moves[:index] + bytes([move]), None, (), ())
        return self._replace(record=record, start=index + 1, choices=((index, moves[index]),))

    def until(self, stop: int | None) -> "Branch":
        """Make a branch whose bot is asked nothing from move `stop` on, unless it has left the record by then."""
        return self._replace(stop=_NEVER if stop is None else stop)

    @property
    def is_whole(self) -> bool:
        """Whether there is no record to follow."""
        return not self.record.moves

    @property
    def entries(self) -> set[str]:
        """The entries whose bots must be started to play this branch."""
        return set(self.seated) - {NOBODY}


class Branched(NamedTuple):
    """This is the result of a branch: its own record, and its bot's choices.

    The choices are the moves before `start` at which the bot differed from the old record, and was overruled.
    """

    record: DealRecord
    choices: Choices


class _NeedsWholeDeals(Exception):
    """This abandons a sitting, because an entry has been found unfit to join a deal in the middle."""

    def __init__(self, entry: str) -> None:
        self.entry = entry


def play_branches(
    branches: Sequence[Branch],
    rules: Rules,
    new_player: NewPlayer,
    seconds: float | None,
    progress: OnProgress,
    whole: set[str],
    dealt: Sequence[DealtBoard] = (),
) -> list[Branched]:
    """Play the branches and return their records. One set of processes plays them all, so no two may share a board.

    Branches that do not fit in `seconds` are left out, from the end. `whole` has the entries that are known to need
    whole deals, and any other entry that is found to need them is added to it. To save dealing the boards again, a
    caller that has already dealt them may pass them as `dealt`.
    """

    def live_deals() -> Iterator[_LiveBranch]:
        for index, (branch, each) in enumerate(zip(branches, dealt or repeat(None), strict=False)):
            is_checked = index < _FIRST_CHECKED or (index < _LAST_CHECKED and not index % _CHECKED_ONE_IN)
            yield _LiveBranch(each or DealtBoard(branch.board, rules), branch, bool(whole), is_checked)

    entries = len({name for branch in branches for name in branch.seated})
    while True:
        try:
            with Sitting(rules, new_player, progress) as sitting:
                return [live.result() for live in sitting.play(live_deals(), entries, seconds)]
        except _NeedsWholeDeals as failure:
            whole.add(failure.entry)


class _LiveBranch(LiveDeal):
    """A live branch is a branch while it is being played."""

    __slots__ = ("_asked_from", "_branch", "_choices", "_skips", "_stop")

    def __init__(self, dealt: DealtBoard, branch: Branch, asks_every_turn: bool, is_checked: bool) -> None:
        super().__init__(dealt, branch.rotation, branch.seated)
        self._branch = branch
        self._choices: list[tuple[int, int]] = []
        self.is_on_record = not branch.is_whole
        self._stop = _NEVER if asks_every_turn else branch.stop
        if asks_every_turn:
            first_asked = 0
        elif is_checked and self.is_on_record:
            # A check begins at an arbitrary move, because a parting can come at any move. The choice ignores the
            # record's length, which would give the bots a hint of how the deal ends.
            first_asked = dealt.board.key[0] % _LATEST_CHECK
        else:
            first_asked = _NEVER
        self._asked_from = [_NEVER if name == NOBODY else first_asked for name in branch.seated]
        """For each seat, the first move at which its bot is asked even though the record has the answer."""
        own = 0 if branch.choices is None else branch.start
        self._asked_from[branch.seat] = min(own, self._asked_from[branch.seat])
        self._skips = [self.is_on_record and (start > 0 or self._stop < _NEVER) for start in self._asked_from]
        """For each seat, whether its bot may be spared some of its turns."""

    def catch_up(self) -> None:
        """Copy moves from the record until one is reached for which a bot must be asked."""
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
        """Compare a bot's move with the record, and make it. Before `start`, the record's move is made in its place."""
        index, seat, branch = len(self._moves), self.deal.to_move, self._branch
        is_legal = 0 <= move < len(PACK) and move in self.deal.legal_ids
        if self.is_on_record and is_legal and seat is not None:
            recorded, is_own = branch.record.moves[index], seat == branch.seat
            if index < branch.start or not is_own:
                # A bot that was spared some turns must give the answer that the record or `choices` has, or else its
                # moves depend on more than the turn. A bot that is asked every turn, as in a quiz, may differ freely.
                known = dict(branch.choices or ()) if is_own else {}
                if move != known.get(index, recorded):
                    self._require_whole(seat)
            if move != recorded and index < branch.start:
                if is_own:
                    self._choices.append((index, move))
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
        """Abandon the sitting, unless the bot at this seat is already being asked for every turn."""
        if self._skips[seat]:
            raise _NeedsWholeDeals(self.seated[seat])
