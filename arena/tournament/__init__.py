"""This package runs tournaments, for the commands and for Python programs. docs/python.md has examples.

- `runs.py` begins or resumes a round-robin or a comparison, and `leagues.py` keeps a league in a folder.
- `options.py` says where bots run, and who is told of the progress.
- `preparing.py` opens a run: it takes the bots' snapshots, starts a runner, and gives each bot a trial start.
- `typed_names.py` names bots after their files, and `resuming.py` keeps those files in the results folder.
- `formats/` decides what to play next, and `coordinator.py` takes the formats' jobs to a runner.
- `schedule.py` chooses the tables of a round-robin, `stages.py` sizes its stages, and `backlog.py` cuts it into blocks.
- `matchmaking.py` chooses the tables of a league.
"""

from arena.execution.settings import Settings
from arena.limits import Limits
from arena.results.run import Run
from arena.tournament.leagues import League
from arena.tournament.options import Machine, Observer
from arena.tournament.runs import compare, resume, round_robin

__all__ = ["League", "Limits", "Machine", "Observer", "Run", "Settings", "compare", "resume", "round_robin"]
