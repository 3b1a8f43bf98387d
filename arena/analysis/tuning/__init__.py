"""A tuning searches for the best values of a bot's parameters, and confirms its choice on fresh boards.

`run.py` has `tune` and `resume_tuning`. `space.py` reads the values that may be tried and chooses the next ones, and
`result.py` holds what was found, and the folder in which a tuning is kept.

A setting is one value for each parameter, and a trial measures one setting. All trials use the same boards, and the
trial with the largest gain is chosen. That gain is partly luck, so the verdict comes from the confirmation alone: an
ordinary comparison, on fresh boards, of the chosen setting with the untuned bot. The untuned bot is the bot with the
parameters that it had before the tuning.
"""
