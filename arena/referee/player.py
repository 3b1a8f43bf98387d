"""One entry through one rotation: its batches, its faults and its restarts."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from arena.bots.failures import BotFailure, FaultKind
from arena.limits import Limits
from arena.protocol import MAX_ERROR_CHARACTERS, MAX_NOTE_CHARACTERS
from arena.protocol.writing import write_request
from arena.referee.clock import Allowance, BatchSize, Clock
from arena.referee.records import Conduct, FirstFault
from arena.referee.session import CutShort
from arena.referee.table import Table
from arena.rules import IllegalMove, Phase, Seat

FREE_RESTARTS = 6
TURNS_PER_RESTART = 10

_METHODS = {Phase.AUCTION: "Bid", Phase.TRUMP_CHOICE: "ChooseTrump", Phase.PLAY: "Play"}
_MOVE_FIELDS = {Phase.AUCTION: "call", Phase.TRUMP_CHOICE: "trump", Phase.PLAY: "card"}
_REPORTS_PER_CALL = 64


OnFault = Callable[[Table, BotFailure], None]


class Running(Protocol):
    """What a player needs of a `Session`."""

    wants_reports: bool
    last_cost: tuple[float, float]

    def wait_until_ready(self) -> float: ...
    def call(self, method: str, request: bytes, allowance: Allowance) -> Any: ...
    def stop(self) -> None: ...


class Player:
    def __init__(
        self,
        launch: Callable[[], Running],
        limits: Limits,
        conduct: Conduct,
        on_fault: OnFault = lambda table, failure: None,
    ) -> None:
        """Launch the bot without waiting for it, so that several can start at once."""
        self._launch = launch
        self._conduct = conduct
        self._on_fault = on_fault
        self._clock = Clock(limits)
        self._sizes = {phase: BatchSize(limits.batch_size) for phase in _METHODS}
        self._restarts: float = FREE_RESTARTS
        self._retired_by: BotFailure | None = None
        self.lost_seconds = 0.0
        """Wall time that went on starts and on failed calls, which says nothing of how long a board takes."""
        self._session = self._launch()

    def wait_until_ready(self) -> None:
        """A bot that fails to start twice running is retired."""
        began = time.monotonic()
        try:
            self._session.wait_until_ready()
        except BotFailure as failure:
            self._restart(failure, tries=1)
        self.lost_seconds += time.monotonic() - began

    def stop(self) -> None:
        self._session.stop()

    @property
    def wants_reports(self) -> bool:
        return self._session.wants_reports and not self._retired_by

    def move(self, phase: Phase, tables: Sequence[Table]) -> None:
        """Make exactly one move at each table, whatever the bot does."""
        done = 0
        while done < len(tables):
            batch = tables[done : done + self._sizes[phase].turns]
            self._move_batch(phase, batch)
            done += len(batch)

    def report(self, finished: Sequence[tuple[Table, Seat]]) -> None:
        for start in range(0, len(finished), _REPORTS_PER_CALL):
            if not self.wants_reports:
                return
            batch = finished[start : start + _REPORTS_PER_CALL]
            try:
                error = self._call("Report", [table.report(seat) for table, seat in batch], decisions=0).error
                if error:
                    self._fine(*batch[0], _reported(error))
            except BotFailure as failure:
                self._fine(*batch[0], failure)

    def _move_batch(self, phase: Phase, batch: Sequence[Table]) -> bool:
        """Returns whether any turn had a fault."""
        if self._retired_by:
            for table in batch:
                self._substitute(table, self._retired_by)
            return True
        began = time.monotonic()
        try:
            answers = self._call(_METHODS[phase], [table.turn() for table in batch], len(batch)).answers
        except BotFailure as failure:
            if isinstance(failure, CutShort):
                self._sizes[phase].learn(1, time.monotonic() - began)
            return self._find_culprit(phase, batch, failure)
        self._sizes[phase].learn(len(batch), time.monotonic() - began)
        self._restarts += len(batch) / TURNS_PER_RESTART
        self._conduct.decisions += len(batch)

        has_fault, field = False, _MOVE_FIELDS[phase]
        for table, answer in zip(batch, answers[:], strict=True):
            if answer.error:
                self._substitute(table, _reported(answer.error))
                has_fault = True
                continue
            try:
                table.move(getattr(answer, field) - 1)
            except IllegalMove as error:
                self._substitute(table, BotFailure(FaultKind.ILLEGAL, f"made an illegal move: {error}"))
                has_fault = True
            if answer.note:
                table.note(answer.note[:MAX_NOTE_CHARACTERS])
        return has_fault

    def _find_culprit(self, phase: Phase, batch: Sequence[Table], failure: BotFailure) -> bool:
        """Ask a failed batch's turns singly, so that one bad turn costs one deal."""
        if len(batch) == 1:
            self._substitute(batch[0], failure)
            return True
        first_seat = batch[0].deal.to_move
        assert first_seat is not None
        faults = [self._move_batch(phase, [table]) for table in batch]
        if not any(faults) and not isinstance(failure, CutShort):
            self._fine(batch[0], first_seat, failure)
        return True

    def _call(self, method: str, items: list[bytes], decisions: int) -> Any:
        """The response. Before a `BotFailure` is raised, the bot is restarted or retired."""
        allowance = self._clock.credit(decisions)
        began = time.monotonic()
        try:
            try:
                reply = self._session.call(method, write_request(items, allowance.cpu_seconds), allowance)
            finally:
                self._clock.charge(*self._session.last_cost)
            if decisions and len(reply.answers) != decisions:
                raise BotFailure(FaultKind.MALFORMED, f"sent {len(reply.answers)} answers to {decisions} turns")
        except BotFailure as failure:
            # Even a live process is replaced, or it could think through a batch, fail it, and be credited again.
            self._restart(failure, tries=2)
            self.lost_seconds += time.monotonic() - began
            raise
        return reply

    def _restart(self, failure: BotFailure, tries: int) -> None:
        self._session.stop()
        for _ in range(tries):
            if self._restarts < 1:
                break
            self._session = self._launch()
            try:
                # A slow start costs more, so that the time spent on restarts stays in proportion to the turns answered.
                self._restarts -= max(1, self._session.wait_until_ready())
            except BotFailure as start_failure:
                self._restarts -= 1
                failure = start_failure
            else:
                self._clock.restarted()
                return
        self._retired_by = failure

    def _substitute(self, table: Table, failure: BotFailure) -> None:
        table.substitute(failure)
        self._remember(table, failure)

    def _fine(self, table: Table, seat: Seat, failure: BotFailure) -> None:
        table.fine(seat, failure)
        self._remember(table, failure)

    def _remember(self, table: Table, failure: BotFailure) -> None:
        self._on_fault(table, failure)
        self._conduct.first_fault = self._conduct.first_fault or FirstFault(
            table.board.match, table.board.number, table.rotation, failure.kind.value, failure.summary, failure.evidence
        )


def _reported(error: str) -> BotFailure:
    return BotFailure(FaultKind.ERROR, "raised an error", error[-MAX_ERROR_CHARACTERS:])
