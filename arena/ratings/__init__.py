"""The statistics that turn the chips won at each table into ratings with honest intervals. Nothing here reads a file.

A rating is made in these steps:

- `tally.py` reduces a match to a few sums, and `matches.py` holds many tallies as arrays.
- `strengths.py` fits a strength to each entry, with the weights of `weights.py`, which distrust results that are wilder
  than `noise.py` allows. Chips that a bot throws to its table therefore do little for its opponents' strengths.
- `fit.py` turns strengths into ratings, and in doing so charges such a bot for the chips that it threw away.
  `intervals.py` finds the ratings' errors, and `estimates.py` answers questions about the ratings.

`feeding.py` looks for entries that give chips to others, and `settling.py` says who in a league should play more.
`sequential.py` is the test that compares two bots, and `shares.py` values one part of a difference between two bots.
"""

import threading
from importlib import import_module


def load_in_background() -> None:
    """Begin to import scipy in a thread. It would otherwise load between a run's last deal and its table."""
    threading.Thread(target=import_module, args=["scipy.special"]).start()
