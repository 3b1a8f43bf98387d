"""Errors whose text is meant for the person at the keyboard."""


class ArenaError(Exception):
    """The work failed, or a check did not pass."""


class InputError(ArenaError):
    """An argument, or a file that a person wrote, is wrong."""


class HostError(ArenaError):
    """The machine, the sandbox or a worker failed. No bot is charged for it."""
