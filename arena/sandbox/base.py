"""The interface that every back end offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from arena.limits import Limits
from arena.sandbox.output import Output

BOT_FOLDER = "/bot"
SCRATCH = "/tmp"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

# Numeric libraries would otherwise start a thread for each of the host's cores.
ONE_CORE = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS", "GOMAXPROCS"), "1"
)
ENVIRONMENT = {"HOME": SCRATCH, "TMPDIR": SCRATCH, "USER": "bot", "LANG": "C.UTF-8", **ONE_CORE}


@dataclass(frozen=True)
class Program:
    """A bot that is ready to start."""

    command: tuple[str, ...]
    folder: Path
    """Its working folder, which it cannot change."""
    environment: Mapping[str, str] = field(default_factory=dict)
    toolchain: tuple[Path, ...] = ()
    """What else it may read, beside the system's own programs and libraries. Each appears at its own path."""
    uses_stdio: bool = False
    """Whether it talks on stdin and stdout, and not on a socket."""
    has_network: bool = False
    image: str | None = None
    """For Docker, which has this in place of the toolchain. With no command, the image's own is run."""
    address: str | None = None
    """Set for a bot that is already running, and that the referee only connects to."""
    parameters: Mapping[str, str] = field(default_factory=dict)
    """For the handshake."""
    source: str = field(default="", compare=False)
    """Where its author keeps it, if that is on this machine."""
    is_sure_to_start: bool = False
    """As the house bot is, unless it is given parameters."""
    is_forked: bool = False
    """For the house bot as the arena ships it, which needs no sandbox."""


class Usage(NamedTuple):
    """What a process has used so far, and any limit that it has broken."""

    cpu_seconds: float
    memory_bytes: int
    breach: Literal["memory", "processes", "host memory"] | None = None
    """A limit that it has gone past, or that the kernel ended it because the whole machine had run out."""


class Process(ABC):
    """A program and all that it starts. `usage`, `exit_status` and `kill` may be called from a second thread."""

    stdin: int
    stdout: int
    """Pipes, for a program that uses stdio."""

    @abstractmethod
    def address(self) -> str | None:
        """Where gRPC reaches the program, or None while it has made no socket."""

    @abstractmethod
    def usage(self) -> Usage: ...

    @abstractmethod
    def exit_status(self) -> int | None:
        """None while it runs; 128 plus the signal's number if a signal ended it."""

    @abstractmethod
    def kill(self) -> None:
        """End it, without waiting."""

    @abstractmethod
    def stop(self) -> None:
        """End it, and return once nothing of it is left and its output is all read."""


class Sandbox(ABC):
    """A plain value, which can be sent to a worker."""

    name: ClassVar[str]

    @abstractmethod
    def problem(self) -> str | None:
        """Why this back end does not work here, found by trying it; None if it works."""

    @abstractmethod
    def start(self, program: Program, limits: Limits, output: Output) -> Process:
        """Raises `HostError` if the sandbox fails. A program that fails is a process that has exited."""

    def exposes(self, path: Path, program: Program) -> bool:
        """Whether the sandbox would show `path` to a program that it otherwise confines."""
        return False
