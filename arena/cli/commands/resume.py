"""`arena resume`, which finishes whatever was stopped in a folder."""

from collections.abc import Sequence
from pathlib import Path

import click

from arena import tournament
from arena.cli.options import folder_argument, format_option, pass_option
from arena.cli.run_options import field_options, runner_options
from arena.cli.terminal import Terminal, show_results
from arena.results.store import is_tuning
from arena.tournament import Machine


@click.command()
@folder_argument
@pass_option
@runner_options
@format_option
@field_options
def resume(folder: Path, pass_if: Sequence[str], form: str, machine: Machine) -> None:
    """Finish a run or a tuning that was stopped."""
    if is_tuning(folder):
        # A tuning needs the analysis and the report, which other runs should not wait to import.
        from arena.cli.commands.tune import finish_tuning

        finish_tuning(folder, pass_if, form, machine)
        return
    with Terminal(hides_bar=machine.show_output) as terminal:
        run = tournament.resume(folder, machine=machine, observer=terminal)
    show_results(run, form, pass_if)
