"""This module stands in for a bot that its author has started, as in a debugger. The referee only connects to it."""

import re

from arena.sandbox.base import Process, Usage


def is_loopback_address(bot: str) -> bool:
    """Return whether a bot is named by an address on this machine, such as `localhost:5000`, with any parameters."""
    return bool(re.fullmatch(r"(localhost|127\.0\.0\.1|\[::1\]):[0-9]{1,5}(@[^@/=]*(=.*)?)?", bot))


class AttachedProcess(Process):
    """An attached process is a bot that someone else started, so the arena cannot confine, meter or end it."""

    def __init__(self, address: str) -> None:
        self._address = address

    def address(self) -> str:
        return self._address

    def usage(self) -> Usage:
        return Usage(0, 0)

    def exit_status(self) -> None:
        return None

    def kill(self) -> None:
        """Do nothing. All that the referee can do is close its connection."""

    stop = kill
