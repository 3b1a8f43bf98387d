"""A player stands between the referee and one entry's bot for one rotation, and handles its faults and restarts."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, Protocol

from arena.bots.failures import BotFailure, FaultKind, Retired
from arena.limits import Limits
from arena.protocol import MAX_ERROR_CHARACTERS, MAX_NOTE_CHARACTERS
from arena.protocol.writing import write_request
from arena.referee.batches import BATCH_SECONDS, REPORTS_PER_CALL, BatchSizes
from arena.referee.clock import Allowance, Clock, Cost
from arena.referee.live_deal import LiveDeal
from arena.referee.records import BotStats, FirstFault
from arena.rules import IllegalMove, Phase, Rules, Seat

FREE_RESTARTS = 6
"""A bot begins each rotation with this many restarts."""
TURNS_PER_RESTART = 10
"""A bot earns another restart each time that it has answered this many turns."""

_METHODS = {Phase.AUCTION: "Bid", Phase.TRUMP_CHOICE: "ChooseTrump", Phase.PLAY: "Play"}
_MOVE_FIELDS = {Phase.AUCTION: "call", Phase.TRUMP_CHOICE: "trump", Phase.PLAY: "card"}

OnFault = Callable[[LiveDeal, BotFailure], None]
SeatInDeal = tuple[LiveDeal, Seat]
"""This is a deal, with the seat that the bot has in it."""


class RunningBot(Protocol):
    """A running bot is what a player talks to: a `BotProcess`, or a stand-in for a bot in this process."""

    wants_reports: bool
    last_cost: Cost

    def wait_until_ready(self) -> float: ...
    def call(self, method: str, request: bytes, decisions: int, allowance: Allowance) -> Any: ...
    def stop(self) -> None: ...


class Player:
    """A player makes an entry's moves, whatever its bot does.

    It puts turns to the bot in batches, under the clock. If an answer is an error or is illegal, the substitute makes
    that move and the deal is fined. If a whole call fails, the process is replaced and the turns are asked again
    singly, so that only the bad turn is fined. A bot that runs out of restarts is retired.
    """

    def __init__(
        self,
        launch: Callable[[], RunningBot],
        limits: Limits,
        stats: BotStats,
        on_fault: OnFault = lambda live, failure: None,
        retired_by: Retired | None = None,
        timeouts: int = 0,
    ) -> None:
        """Launch the bot, unless it is already retired. Do not wait for it, so that several bots can start at once.

        `timeouts` is the number that the bot had in the block's earlier rotations.
        """
        self._launch = launch
        self._stats = stats
        self._on_fault = on_fault
        self._clock = Clock(limits, timeouts)
        self._sizes = BatchSizes(limits.batch_size)
        self._restarts: float = FREE_RESTARTS
        self.retired_by = retired_by
        """Once this is set the bot is asked nothing more, and the substitute makes its moves."""
        self._process = None if retired_by else launch()

    def wait_until_ready(self) -> None:
        """Wait for the bot to start. A bot that fails to start twice running is retired."""
        try:
            if self._process:
                self._process.wait_until_ready()
        except BotFailure as failure:
            self._restart(failure, tries=1)

    def stop(self) -> None:
        """End the bot's process."""
        if self._process:
            self._process.stop()

    def retire(self, failure: BotFailure) -> None:
        """Stop the bot for good. Each of its later turns goes to the substitute, and is fined for this failure."""
        self.stop()
        self._process, self.retired_by = None, Retired(failure.kind, failure.summary, failure.evidence)

    @property
    def wants_reports(self) -> bool:
        return bool(self._process and self._process.wants_reports)

    @property
    def timeouts(self) -> int:
        """Return how many times the bot has timed out in this block.

        After its first timeout the bot is asked one turn at a time, so that no later wait for it can be long.
        """
        return self._clock.timeouts

    def open_deals(self, count: int, rules: Rules) -> None:
        """Say that the bot is about to play this many deals side by side."""
        self._clock.open_deals(count, rules)

    def close_deals(self, seats: Iterable[SeatInDeal]) -> bool:
        """Say that the open deals have ended and been reported. Return whether the bot took more time than it earned.

        The clock says how many deals are fined for that, and the fines fall on the first deals in `seats`.
        """
        fined = self._clock.close_deals()
        for live, seat in islice(seats, fined):
            self._fine(live, seat, BotFailure(FaultKind.TIMEOUT, "took more time than its deals had earned"))
        return fined > 0

    def move(self, phase: Phase, live_deals: Sequence[LiveDeal]) -> None:
        """Make exactly one move in each of the deals, all of which must be in this phase."""
        done = 0
        while done < len(live_deals):
            batch = live_deals[done : done + (1 if self.timeouts else self._sizes.turns(phase))]
            self._move_batch(phase, batch)
            done += len(batch)

    def report(self, finished: Sequence[SeatInDeal]) -> None:
        """Tell the bot how these deals ended, if it has asked for reports."""
        done = 0
        while done < len(finished):
            batch = finished[done : done + (1 if self.timeouts else REPORTS_PER_CALL)]
            self._report_batch(batch)
            done += len(batch)

    def _report_batch(self, batch: Sequence[SeatInDeal]) -> None:
        if not self.wants_reports:
            return
        try:
            if error := self._call("Report", [live.report(seat) for live, seat in batch], decisions=0).error:
                self._fine(*batch[0], _reported(error))
        except BotFailure as failure:
            self._fine(*batch[0], failure)

    def _move_batch(self, phase: Phase, batch: Sequence[LiveDeal]) -> bool:
        """Make one move in each deal of a batch, and return whether any turn had a fault."""
        if self.retired_by:
            for live in batch:
                self._substitute(live, self.retired_by)
            return True
        began = time.monotonic()
        try:
            answers = self._call(_METHODS[phase], [live.turn() for live in batch], len(batch)).answers
        except BotFailure as failure:
            return self._find_culprit(phase, batch, failure)
        self._sizes.learn(phase, len(batch), time.monotonic() - began)
        self._restarts += len(batch) / TURNS_PER_RESTART
        self._stats.decisions += len(batch)

        has_fault, field = False, _MOVE_FIELDS[phase]
        listed = answers[:]
        for live, answer, move in zip(batch, listed, map(attrgetter(field), listed), strict=True):
            if answer.error:
                self._substitute(live, _reported(answer.error))
                has_fault = True
                continue
            try:
                live.move(move - 1)
            except IllegalMove as error:
                self._substitute(live, BotFailure(FaultKind.ILLEGAL, f"made an illegal move: {error}"))
                has_fault = True
            if answer.note:
                live.note(answer.note[:MAX_NOTE_CHARACTERS])
        return has_fault

    def _find_culprit(self, phase: Phase, batch: Sequence[LiveDeal], failure: BotFailure) -> bool:
        """Ask a failed batch's turns singly, so that one bad turn costs one deal.

        If no turn fails when asked alone, the batch's first deal is fined, so that the failure is not free.
        """
        if len(batch) == 1:
            self._substitute(batch[0], failure)
            return True
        first_seat = batch[0].deal.to_move
        assert first_seat is not None
        faults = [self._move_batch(phase, [live]) for live in batch]
        if not any(faults):
            self._fine(batch[0], first_seat, failure)
        return True

    def _call(self, method: str, messages: list[bytes], decisions: int) -> Any:
        """Call the bot under the clock, and return its response. On a `BotFailure`, first restart or retire the bot."""
        process, count = self._process, len(messages)
        assert process
        allowance = self._clock.allowance(decisions, count)
        try:
            reply = process.call(method, write_request(messages, allowance.seconds_left), decisions, allowance)
        except BotFailure as failure:
            # To crash at the end of a long wait keeps the others waiting just as a timeout does.
            if failure.kind is FaultKind.TIMEOUT or process.last_cost.wall_seconds > 2 * BATCH_SECONDS:
                self._clock.time_out()
                self._stats.has_timed_out = True
            # Even a live process is replaced, or it could think through a batch, fail it, and be credited again.
            self._restart(failure, tries=2)
            raise
        self._clock.charge(decisions, count, process.last_cost)
        return reply

    def _restart(self, failure: BotFailure, tries: int) -> None:
        """Replace the bot's process, or retire the bot if it has no restarts left or fails to start `tries` times."""
        self.stop()
        for _ in range(tries):
            if self._restarts < 1:
                break
            self._process = self._launch()
            try:
                seconds = self._process.wait_until_ready()
            except BotFailure as start_failure:
                self._restarts -= 1
                failure = start_failure
            else:
                # A slow start costs more, so that the time spent on restarts stays in proportion to the turns answered.
                self._restarts -= max(1, seconds)
                return
        self.retire(failure)

    def _substitute(self, live: LiveDeal, failure: BotFailure) -> None:
        live.substitute(failure)
        self._remember(live, failure)

    def _fine(self, live: LiveDeal, seat: Seat, failure: BotFailure) -> None:
        live.fine(seat, failure)
        self._remember(live, failure)

    def _remember(self, live: LiveDeal, failure: BotFailure) -> None:
        self._on_fault(live, failure)
        self._stats.first_fault = self._stats.first_fault or FirstFault(
            live.board.match, live.board.number, live.rotation, failure.kind.value, failure.summary, failure.evidence
        )


def _reported(error: str) -> BotFailure:
    return BotFailure(FaultKind.ERROR, "raised an error", error[-MAX_ERROR_CHARACTERS:])
