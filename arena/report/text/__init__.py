"""What the commands print.

`standings.py`, `comparison.py`, `review.py`, `tuning.py`, `checkup.py` and `final.py` each write one kind of result,
and `entry.py` writes a site's answers. `transcript.py` writes a deal, and `position.py` one turn. `faults.py` describes
each bot's first fault, and `failures.py` words the counts of faults. `tables.py` and `shares.py` lay out tables.

A `form` is the value of `--format`: `table`, `json`, `csv` or `markdown`. The web pages reuse the sentences from here.
"""
