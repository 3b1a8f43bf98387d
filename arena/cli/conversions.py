"""From a command's options to the values that the Python API takes. Each function removes the options that it uses."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from arena.cli.options import require_extra
from arena.cli.terminal import Terminal
from arena.execution.field import Ready
from arena.execution.settings import Settings, read_settings
from arena.limits import Limits
from arena.tournament import Machine
from arena.tournament.preparing import field_of, made_ready


def machine_from(options: dict[str, Any]) -> Machine:
    names = [field.name for field in dataclasses.fields(Machine)]
    machine = Machine(**{name: options.pop(name) for name in names if name in options})
    if machine.cluster:
        require_extra("cluster", "distributed")
    return machine


def given_settings(options: dict[str, Any]) -> Settings | None:
    """None if no rule or limit was given."""
    flags = {limit.name: options.pop(limit.name) for limit in dataclasses.fields(Limits)}
    limits = {name: value for name, value in flags.items() if value is not None}
    given = options.pop("config"), options.pop("variants"), options.pop("values"), limits
    return read_settings(*given) if any(given) else None


def settings_from(options: dict[str, Any]) -> Settings:
    return given_settings(options) or Settings()


def ready_bots(bots: Sequence[str], settings: Settings, machine: Machine) -> Ready:
    """Built on this machine, and known to start."""
    with Terminal() as terminal:
        return made_ready(field_of(bots, settings, machine, terminal), terminal)[0]
