"""A review finds the decisions that lose a bot its chips, by comparing its moves with those of a coach.

`run.py` has `review` itself. `subject.py` picks the deals to review, `coaching.py` finds and prices the coach's
disagreements, `ledger.py` adds up the losses, and `result.py` holds what was found and stores it.
"""
