"""Running tournaments from Python, and reading their results. docs/python.md has examples."""

from arena.execution.settings import Settings
from arena.limits import Limits
from arena.results.run import Run
from arena.tournament.leagues import League
from arena.tournament.options import Machine, Observer
from arena.tournament.runs import compare, resume, round_robin

__all__ = ["League", "Limits", "Machine", "Observer", "Run", "Settings", "compare", "resume", "round_robin"]
