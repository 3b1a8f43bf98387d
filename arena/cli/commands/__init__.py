"""The commands. Each takes its options, makes a call to the rest of the arena, and prints the answer.

A module is imported only when one of its commands is run, so commands share a module only if they need the same
imports. `arena/cli/main.py` lists the module of each command.
"""
