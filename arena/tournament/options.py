"""Where a tournament is played, and who is told how it goes."""

from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.execution.runner import LocalRunner, Runner
from arena.sandbox.host import cores


class Observer:
    """Override any of these to follow a tournament. By default nothing is printed."""

    def say(self, message: str) -> None:
        """A sentence for a person, such as a bot's first fault."""

    def building(self, title: str, line: str) -> None:
        """A slow step before the play, and the latest line of its output."""

    def playing(self, folder: Path, deals: int | None) -> None:
        """The play begins. `deals` is None if it is not known how long it will go on."""

    def progress(self, deals: float) -> None:
        """How many of those have been played."""

    def finished(self, deals: int) -> None:
        """The play has ended, after this many."""


@dataclass(frozen=True)
class Machine:
    """Where bots run. Each field is also an option of the commands, and none changes the deals."""

    sandbox: str = "auto"
    jobs: int | None = None
    build_network: bool = False
    show_output: bool = False
    cluster: str | None = None
    tls_ca_file: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    trust_dockerfiles: bool = False

    def runner(self, observer: Observer) -> Runner:
        tls = (self.tls_ca_file, self.tls_cert, self.tls_key)
        if not self.cluster:
            if any(tls):
                raise InputError("the --tls options are for --cluster")
            return LocalRunner(self.jobs or cores())
        # Dask is an extra, and slow to import.
        from arena.execution.cluster.link import Tls
        from arena.execution.cluster.runner import ClusterRunner

        return ClusterRunner(self.cluster.strip(), Tls(*tls), self.jobs, observer.say)
