"""Where a tournament is played, and who is told how it goes."""

from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.execution.runner import LocalRunner, Runner
from arena.sandbox.host import cores


class Observer:
    """An Observer is told how a tournament goes. Override any of its methods; by default they do nothing."""

    def say(self, message: str) -> None:
        """Receive a sentence for a person, such as the news of a bot's first fault."""

    def building(self, title: str, line: str) -> None:
        """Receive the title of a slow step before the play, and the latest line of that step's output."""

    def playing(self, folder: Path, deals: int | None) -> None:
        """Note that play is beginning. `deals` is the number to be played, or None if that is not known."""

    def progress(self, deals: float) -> None:
        """Note how many deals have been played so far."""

    def finished(self, deals: int) -> None:
        """Note that play has ended, after this many deals."""


@dataclass(frozen=True)
class Machine:
    """A Machine says where bots run. Each field is also an option of the commands, and none changes the deals."""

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
        """Start a runner on this machine, or on the cluster if there is one."""
        tls = (self.tls_ca_file, self.tls_cert, self.tls_key)
        if not self.cluster:
            if any(tls):
                raise InputError("the --tls options are for --cluster")
            return LocalRunner(self.jobs or cores())
        # Dask is an extra, and slow to import.
        from arena.execution.cluster.link import Tls
        from arena.execution.cluster.runner import ClusterRunner

        return ClusterRunner(self.cluster.strip(), Tls(*tls), self.jobs, observer.say)
