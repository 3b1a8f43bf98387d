"""Finding out why a bot loses, and which parameters suit it. docs/python.md has examples."""

from arena.analysis.reviewing.run import review
from arena.analysis.tuning.run import resume_tuning, tune

__all__ = ["resume_tuning", "review", "tune"]
