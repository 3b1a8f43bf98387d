"""The life of one bot process: its start, its calls under the clock, and the cause of its end."""

import math
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from arena.bots.connection import Connection, GrpcConnection
from arena.bots.failures import BotFailure, FaultKind
from arena.bots.json_lines import JsonLinesConnection
from arena.limits import MB, Limits
from arena.protocol import VERSION
from arena.protocol.hello import write_hello
from arena.referee.clock import Allowance
from arena.referee.records import Conduct
from arena.referee.watchdog import Watchdog
from arena.rules import Rules
from arena.sandbox.attached import AttachedProcess
from arena.sandbox.base import Program, Sandbox
from arena.sandbox.output import Output

_POLL_SECONDS = 0.004
_EXIT_WAIT_SECONDS = 0.5


class Conditions(NamedTuple):
    """What is the same for every bot in a run."""

    rules: Rules
    limits: Limits
    sandbox: Sandbox
    shows_output: bool = False
    """Whether what bots print also goes to stderr, as it comes."""

    def output(self, entry: str) -> Output:
        return Output(self.limits.log_mb * MB, f"{entry}| " if self.shows_output else None)


class CutShort(BotFailure):
    """The referee gave up on a batch that still had credit."""


class Session:
    def __init__(
        self, program: Program, conditions: Conditions, output: Output, conduct: Conduct, watchdog: Watchdog
    ) -> None:
        """Launch the process, without waiting for it."""
        self._rules, self._limits = conditions.rules, conditions.limits
        self._output, self._output_mark = output, output.size
        self._conduct = conduct
        self._watchdog = watchdog
        self._connection: Connection | None = None
        self._lock = threading.Lock()
        self._ending: Exception | None = None
        self._is_stopped = False
        self._allowance: Allowance | None = None
        self._start_seconds = self._limits.start_seconds if self._limits.clock else math.inf
        self._uses_stdio = program.uses_stdio
        self._cpu_charged = 0.0
        self._is_greeting = True
        self.wants_reports = False
        self.last_cost = (0.0, 0.0)
        """The CPU and wall seconds to charge for the last call. The CPU time runs from the end of the call before."""
        self._process = (
            AttachedProcess(program.address)
            if program.address
            else conditions.sandbox.start(program, conditions.limits, output)
        )
        self._began = watchdog.now
        watchdog.checks.add(self._check)
        # In a thread of its own, so that one bot's slow start does not count against those that start beside it.
        greeter = ThreadPoolExecutor(1)
        self._greeting = greeter.submit(self._greet)
        greeter.shutdown(wait=False)

    def wait_until_ready(self) -> float:
        """Return how long the bot took to answer the handshake, or raise `BotFailure`."""
        try:
            seconds = self._greeting.result()
        except BotFailure as failure:
            cause = self._cause(failure)
            summary = cause.summary if cause.kind is FaultKind.START else f"{cause.summary} before it answered"
            raise BotFailure(FaultKind.START, summary, cause.evidence) from None
        self._conduct.start_seconds = max(self._conduct.start_seconds, seconds)
        return seconds

    def _greet(self) -> float:
        limits = self._limits
        while not (connection := self._connect()):
            time.sleep(_POLL_SECONDS)
        hello = write_hello(self._rules, limits.decision_seconds, limits.bank_seconds)
        reply = connection.call("Hello", hello, _last_resort(self._start_seconds))
        if reply.protocol_version != VERSION:
            raise BotFailure(FaultKind.START, f"speaks version {reply.protocol_version} of the protocol, not {VERSION}")
        self.wants_reports = reply.wants_reports
        with self._lock:
            self._is_greeting = False
            self._cpu_charged = 0 if self._is_stopped else self._inspect()
        return self._watchdog.now - self._began

    def _connect(self) -> Connection | None:
        with self._lock:
            if self._is_stopped or self._ending:
                raise BotFailure(FaultKind.CRASH, "made no socket")
            if self._uses_stdio:
                self._connection = JsonLinesConnection(self._process.stdin, self._process.stdout)
            elif address := self._process.address():
                self._connection = GrpcConnection(address)
            return self._connection

    def call(self, method: str, request: bytes, allowance: Allowance) -> Any:
        """The response. After a `BotFailure` the process has been stopped."""
        assert self._connection
        self._began, self._allowance = self._watchdog.now, allowance
        try:
            reply = self._connection.call(method, request, _last_resort(allowance.wall_seconds))
        except BotFailure as failure:
            self._settle()
            raise self._cause(failure) from None
        self._settle()
        if self._ending:
            raise self._cause(BotFailure(FaultKind.CRASH, "ended"))
        return reply

    def stop(self) -> None:
        with self._lock:
            if self._is_stopped:
                return
            self._is_stopped = True
        self._watchdog.checks.discard(self._check)
        if self._connection:
            self._connection.close()
        self._process.stop()

    def _settle(self) -> None:
        with self._lock:
            cpu_seconds = self._inspect()
            self._allowance = None
            self._cpu_charged += cpu_seconds
        self._conduct.cpu_seconds += cpu_seconds
        self.last_cost = (cpu_seconds, self._watchdog.now - self._began)

    def _check(self) -> None:
        """The watchdog's visit."""
        with self._lock:
            if self._is_stopped or self._ending:
                return
            try:
                self._inspect()
                if self._is_greeting and self._watchdog.now - self._began > self._start_seconds:
                    summary = f"did not answer the handshake within {self._limits.start_seconds:g} s"
                    self._end(BotFailure(FaultKind.START, summary))
                if (status := self._process.exit_status()) is not None:
                    self._end(BotFailure(FaultKind.CRASH, _exit_summary(status)))
            except Exception as error:
                # The host's failure, which the referee's own thread will raise.
                self._end(error)

    def _inspect(self) -> float:
        """End the process if it is past a limit, and return the CPU time that is not yet charged."""
        usage, allowance = self._process.usage(), self._allowance
        cpu_seconds = usage.cpu_seconds - self._cpu_charged
        self._conduct.memory_bytes = max(self._conduct.memory_bytes, usage.memory_bytes)
        if usage.breach == "memory":
            self._end(BotFailure(FaultKind.MEMORY, f"used more than its {self._limits.memory_mb} MB of memory"))
        elif usage.breach:
            summary = f"reached its limit of {self._limits.processes} threads and processes"
            self._end(BotFailure(FaultKind.PROCESSES, summary))
        elif allowance and self._limits.clock and cpu_seconds > allowance.cpu_seconds:
            summary = f"used more than the {allowance.cpu_seconds:.3g} s of CPU time that it had left"
            self._end(BotFailure(FaultKind.TIMEOUT, summary))
        elif allowance and self._watchdog.now - self._began > allowance.wall_seconds:
            kind = CutShort if allowance.is_cut_short else BotFailure
            self._end(kind(FaultKind.TIMEOUT, f"did not answer within {allowance.wall_seconds:.3g} s of wall time"))
        return cpu_seconds

    def _end(self, reason: Exception) -> None:
        if not self._ending:
            self._ending = reason
            if self._connection:
                self._connection.close()
            self._process.kill()

    def _cause(self, failure: BotFailure) -> BotFailure:
        """Stop the process, and say what really lay behind a failed call."""
        if failure.kind is FaultKind.CRASH:
            # A socket closes a moment before its process has an exit status.
            deadline = time.monotonic() + _EXIT_WAIT_SECONDS
            while not self._ending and self._process.exit_status() is None and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            self._check()
        self.stop()
        cause = self._ending or failure
        if not isinstance(cause, BotFailure):
            raise cause
        cause.evidence = cause.evidence or self._output.last_lines(self._output_mark)
        return cause


def _last_resort(seconds: float) -> float:
    """A deadline so late that only a referee that was itself held up can reach it."""
    return min(10 * seconds + 600, 30 * 86_400)


def _exit_summary(status: int) -> str:
    if status - 128 in list(signal.Signals):
        return f"was ended by the signal {signal.Signals(status - 128).name}"
    return f"exited with status {status}"
