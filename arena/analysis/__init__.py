"""Finding out why a bot loses, and which parameters suit it. docs/python.md has examples.

`reviewing/` has `review`, and `tuning/` has `tune` and `resume_tuning`. Both work by playing branches: a branch is a
recorded deal that is played again with one thing changed, as `arena/referee/branches.py` explains. `brancher.py` plays
the branches, and `faults.py` keeps the deals in which a bot failed out of the figures.
"""

from arena.analysis.reviewing.run import review
from arena.analysis.tuning.run import resume_tuning, tune

__all__ = ["resume_tuning", "review", "tune"]
