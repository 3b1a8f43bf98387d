"""The group of commands, and how errors leave the program."""

import atexit
import gc
import os
import sys
from typing import NoReturn

import click

from arena.cli import authoring, entering, following, hosting, improving, league, play, playing, reading, report
from arena.errors import ArenaError, InputError
from arena.system import system
from arena.text import for_terminal


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="solo-whist-arena")
def arena() -> None:
    """Tournaments for bots that play Solo Whist.

    A BOT is a bundled name (random, steady, expert, learned), a folder, a zip or .tar.gz of one, a single .py file, or
    localhost:PORT for a bot that is already running. It may carry parameters, as in mine@solo=4.5,cop=2.
    """


for command in (
    playing.match,
    playing.round_robin,
    playing.compare,
    improving.review,
    improving.tune,
    playing.resume,
    league.league,
    play.play,
    reading.standings,
    report.report,
    report.publish,
    reading.replay,
    reading.export,
    reading.verify,
    authoring.new,
    authoring.check,
    authoring.cases,
    authoring.doctor,
    entering.login,
    entering.logout,
    entering.submit,
    following.submissions,
    following.logs,
    following.download,
    hosting.serve,
    hosting.backup,
    hosting.restore,
    hosting.move_database,
):
    arena.add_command(command)


def main() -> NoReturn:
    # The cores are for bots, and numpy's idle threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching all that is imported for cycles, as it loads and again on the way out, takes a tenth of a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    system.set_up_terminal()
    try:
        status = arena.main(prog_name="arena", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        sys.exit(130)
    except BrokenPipeError:
        # Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except ArenaError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    sys.exit(status)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"Error: {for_terminal(message)}", err=True)
    sys.exit(status)
