"""The `arena` command line.

`main.py` lists the commands, loads the one that is asked for, and turns errors into messages. The commands themselves
are in `commands/`. They share the options in `options.py` and `run_options.py`. `terminal.py` shows a run's progress
and its results, `waiting.py` prints reminders during long waits, and `site_client.py` talks to a competition's site.

To add a command, write it in a module of `commands/` and list it in `_COMMANDS` in `main.py`. To add an option that the
commands which play share, see the top of `run_options.py`.
"""

from arena.cli.main import main

__all__ = ["main"]
