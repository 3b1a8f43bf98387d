"""Commands are loaded only when they are run."""

import subprocess
import sys

import click
import pytest

from arena.cli.main import arena


def modules_after(*arguments):
    code = (
        "import sys; from arena.cli.main import arena; "
        f"arena.main({list(arguments)}, standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    return set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr.split())


@pytest.mark.parametrize("name", arena.commands)
def test_each_command_is_listed_with_the_first_line_of_its_help(name):
    _, command, _ = arena.resolve_command(click.Context(arena), [name])

    assert command.name == name
    assert command.callback
    assert command.help.splitlines()[0] == arena.commands[name].help


def test_the_list_of_commands_loads_none_of_them():
    assert not modules_after("--help") & {"arena.cli.commands", "arena.rules", "pydantic"}


def test_a_replay_is_loaded_without_what_runs_bots():
    assert not modules_after("replay", "--help") & {"arena.tournament", "grpc", "numpy"}


@pytest.mark.parametrize("name", ["match", "resume", "serve", "backup"])
def test_a_command_is_loaded_without_slow_or_optional_libraries(name):
    assert not modules_after(name, "--help") & {
        "arena.results.standings",
        "jinja2",
        "django",
        "distributed",
        "requests",
    }
