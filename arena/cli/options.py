"""Options that several commands share."""

import dataclasses
import importlib.util
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.limits import Limits
from arena.spelling import plain, unknown
from arena.system import system
from arena.text import for_terminal

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]

CLUSTER_OPTIONS = ("cluster", "tls_ca_file", "tls_cert", "tls_key")


def require_extra(extra: str, module: str) -> None:
    if not importlib.util.find_spec(module):
        # This very Python has the arena, so its pip fetches only the extra's libraries.
        command = system.command_line(Path(sys.executable), "-m", "pip", "install", f"solo-whist-arena[{extra}]")
        raise click.ClickException(f'this needs the extra "{extra}": {command}')


def say(message: str) -> None:
    """Messages go to stderr, leaving stdout for results."""
    click.echo(for_terminal(message), err=True)


class Name(click.Choice[str]):
    """A choice that forgives case, and names the nearest one."""

    def __init__(self, kind: str, choices: Sequence[str]) -> None:
        super().__init__(choices)
        self._kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        for choice in self.choices:
            if plain(choice) == plain(value):
                return choice
        raise click.UsageError(unknown(self._kind, value, self.choices))


def _values(ctx: click.Context, param: click.Parameter, settings: Sequence[str]) -> dict[str, int]:
    try:
        return {name: int(value) for name, _, value in (setting.partition("=") for setting in settings)}
    except ValueError:
        raise click.UsageError("--value takes a contract and a whole number, as in --value solo=2") from None


def a_number(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("it is not a number")
    return value


def _a_seed(ctx: click.Context, param: click.Parameter, seed: str | None) -> str | None:
    if seed is not None and not seed.strip():
        raise click.UsageError("--seed is empty; leave it out for a random one")
    return seed


def _limit(limit: dataclasses.Field[Any]) -> Decorator:
    if limit.type is bool:
        return click.option(f"--{limit.name}/--no-{limit.name}", default=None, help=limit.metadata["meaning"])
    kind = click.FloatRange if limit.type is float else click.IntRange
    return click.option(
        f"--{limit.name.replace('_', '-')}",
        type=kind(limit.metadata["least"], limit.metadata["most"]),
        metavar="N",
        callback=a_number,
        help=limit.metadata["meaning"] + (f" Default: {limit.default}." if limit.default else ""),
    )


def together(*decorators: Decorator) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def deals_option(meaning: str) -> Decorator:
    return click.option("--deals", type=int, metavar="N", help=meaning)


format_option = click.option(
    "--format", "form", type=Name("format", ("table", "json", "csv", "markdown")), default="table", help="Of the table."
)
folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
seed_option = click.option("--seed", callback=_a_seed, help="Decides every board. Default: 128 random bits.")
_file = click.Path(exists=True, dir_okay=False, path_type=Path)
boards_option = click.option(
    "--boards", type=_file, metavar="FILE", help="Play these boards: lines from `arena export`, or PBN."
)
against_option = click.option(
    "--against", metavar="BOT", multiple=True, help="An opponent. Up to three. Default: steady."
)
runner_options: Decorator = together(
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Blocks at once. Default: one for each core; for serve, one fewer.",
    ),
    click.option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."),
    click.option(
        "--tls-ca-file", type=_file, metavar="FILE", help="The authority that signed the cluster's certificates."
    ),
    click.option("--tls-cert", type=_file, metavar="FILE", help="This machine's certificate, for the cluster."),
    click.option("--tls-key", type=_file, metavar="FILE", help="Its key."),
)
run_options: Decorator = together(runner_options, format_option)
sandbox_option = click.option(
    "--sandbox",
    type=Name("sandbox", ("auto", "bubblewrap", "docker", "none")),
    default="auto",
    envvar="ARENA_SANDBOX",
    show_envvar=True,
    help="auto takes the first that works.",
)
field_options: Decorator = together(
    sandbox_option,
    click.option("--build-network", is_flag=True, help="Let builds use the network. For code that you trust."),
    click.option(
        "--trust-dockerfiles", is_flag=True, help="Build the bots' own Dockerfiles, which no sandbox confines."
    ),
    click.option("--show-output", is_flag=True, help="Show what the bots print, as they print it."),
)
settings_options: Decorator = together(
    click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="Rules and limits, as TOML."),
    click.option(
        "--variant",
        "variants",
        multiple=True,
        metavar="NAME",
        help="one-round, no-prop-and-cop, overtricks, misere-higher or goulash. Repeatable.",
    ),
    click.option(
        "--value", "values", multiple=True, metavar="CONTRACT=N", callback=_values, help="In chips. Repeatable."
    ),
    *map(_limit, dataclasses.fields(Limits)),
)
new_run_options: Decorator = together(
    seed_option,
    click.option(
        "--out", type=click.Path(path_type=Path), metavar="DIR", help="A new folder. Default: under results/."
    ),
    run_options,
    field_options,
    settings_options,
)


competition_option = click.option(
    "--competition", metavar="NAME", help="Its short name. Needed only if more than one could be meant."
)
