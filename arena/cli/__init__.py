"""The `arena` command line.

`main.py` lists the commands, loads the one that is asked for, and turns errors into messages. The commands themselves
are in `commands/`. They share the options in `options.py` and `run_options.py`. `terminal.py` shows a run's progress
and its results, `waiting.py` prints reminders during long waits, and `site_client.py` talks to a competition's site.

To add a command, write it in a module of `commands/` and list it in `main.py`.
"""

from arena.cli.main import main

__all__ = ["main"]
