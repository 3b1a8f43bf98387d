"""The ways in which a bot can fail."""

from enum import StrEnum


class FaultKind(StrEnum):
    """The ways in which a bot can fail. docs/bots.md explains each."""

    ILLEGAL = "illegal"
    """A move that the rules do not allow."""
    ERROR = "error"
    """The bot said that it failed, in an answer or with a gRPC status."""
    MALFORMED = "malformed"
    """A reply that cannot be read, is too large, or has too few or too many answers."""
    TIMEOUT = "timeout"
    CRASH = "crash"
    MEMORY = "memory"
    PROCESSES = "processes"
    START = "start"
    """The bot did not get as far as the end of the handshake."""


class BotFailure(Exception):
    """A bot's own failure, unlike `HostError`."""

    def __init__(self, kind: FaultKind, summary: str, evidence: str = "") -> None:
        """`summary` follows the bot's name in a sentence. `evidence` is the bot's own text, such as a traceback."""
        super().__init__(kind, summary, evidence)
        self.kind = kind
        self.summary = summary
        self.evidence = evidence
        self.exit_status: int | None = None


class SlowStart(BotFailure):
    """The bot was still starting when its time for that ran out."""


class Retired(BotFailure):
    """Stands for the failure after which a bot was started no more, in the turns that it was then not asked."""
