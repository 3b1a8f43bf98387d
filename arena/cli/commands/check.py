"""`arena check`, which tests one bot as a site tests an upload."""

import sys

import click

from arena.cli.options import say
from arena.cli.run_options import field_options, ready_bots, settings_options
from arena.cli.waiting import reminders
from arena.execution.settings import Settings
from arena.referee.checkup import check_up
from arena.referee.notices import first_only
from arena.report.text.checkup import checkup_text
from arena.tournament import Machine


@click.command()
@click.argument("bot")
@field_options
@settings_options
def check(bot: str, settings: Settings, machine: Machine) -> None:
    """Build a bot and put every kind of turn to it."""

    programs, conditions = ready_bots([bot], settings, machine)
    ((name, program),) = programs.items()
    with reminders(f"Putting turns to {name}"):
        notify = first_only(lambda notice: say(notice.text))
        checkup = check_up(name, program, conditions, conditions.output(name), notify)
    click.echo(checkup_text(name, checkup, conditions, is_attached=bool(program.address)))
    sys.exit(not checkup.has_passed)
