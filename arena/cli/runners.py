"""From the options on a command line to somewhere to play."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import require_extra, say
from arena.errors import ArenaError, InputError
from arena.tournament.field import Field
from arena.tournament.jobs import TrialJob
from arena.tournament.runner import LocalRunner, Runner, cores

OPTIONS = ("jobs", "cluster", "tls_ca_file", "tls_cert", "tls_key")


def runner_of(jobs: int | None, cluster: str | None, **tls: Path | None) -> Runner:
    if not cluster:
        if any(tls.values()):
            raise InputError("the --tls options are for --cluster")
        return LocalRunner(jobs or cores())
    require_extra("cluster", "distributed")
    from arena.tournament.cluster.link import Tls
    from arena.tournament.cluster.runner import ClusterRunner

    return ClusterRunner(cluster.strip(), Tls(tls["tls_ca_file"], tls["tls_cert"], tls["tls_key"]), jobs, say)


def taken_from(options: dict[str, Any]) -> dict[str, Any]:
    """Remove and return those that are for `runner_of`."""
    return {name: options.pop(name) for name in OPTIONS}


def words_for_cluster() -> list[str]:
    """The options of this command that lead to its cluster, if it has one."""
    given = click.get_current_context().params
    return [f"--{name.replace('_', '-')}={given[name]}" for name in OPTIONS[1:] if given[name]]


def try_remotely(field: Field, runner: Runner) -> None:
    """Have a worker build and start the bots, since this machine need have no sandbox or toolchain."""
    if field.has_attached_bot or field.shows_output:
        raise InputError("an attached bot and --show-output are for this machine, and not for --cluster")
    runner.submit(TrialJob(field))
    while not (ended := runner.collect(0.1)):
        pass
    if isinstance(result := ended[0][1], ArenaError):
        raise result
