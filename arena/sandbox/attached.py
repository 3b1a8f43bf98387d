"""For debugging: a bot that its author has started, which the referee can neither meter nor end."""

import re

from arena.sandbox.base import Process, Usage


def is_loopback_address(bot: str) -> bool:
    """It may be followed by parameters."""
    return bool(re.fullmatch(r"(localhost|127\.0\.0\.1|\[::1\]):[0-9]{1,5}(@[^@/=]*(=.*)?)?", bot))


class AttachedProcess(Process):
    """A bot that someone else started, which is neither confined nor metered."""

    def __init__(self, address: str) -> None:
        self._address = address

    def address(self) -> str:
        return self._address

    def usage(self) -> Usage:
        return Usage(0, 0)

    def exit_status(self) -> None:
        return None

    def kill(self) -> None:
        """Closing the connection is all that can be done."""

    stop = kill
