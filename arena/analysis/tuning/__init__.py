"""A tuning searches for the best values of a bot's parameters, and confirms its choice on fresh boards.

`run.py` has `tune` and `resume_tuning`. `space.py` reads the values that may be tried and chooses the next ones, and
`result.py` holds what was found, and the folder in which a tuning is kept.
"""
