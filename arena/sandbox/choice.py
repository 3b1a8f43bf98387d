"""Which back end to use."""

from collections.abc import Sequence

from arena.errors import ArenaError, HostError
from arena.sandbox.base import Sandbox
from arena.sandbox.bubblewrap import Bubblewrap
from arena.sandbox.docker import Docker
from arena.sandbox.plain import Plain

REAL_SANDBOXES: tuple[Sandbox, ...] = (Bubblewrap(), Docker())
_BY_NAME = {sandbox.name: sandbox for sandbox in (*REAL_SANDBOXES, Plain())}


def choose_sandbox(name: str, untrusted: Sequence[str]) -> tuple[Sandbox, str]:
    """The back end called `name`, or for `auto` the first that works; and why, if `auto` had to do without one.

    `untrusted` names the bots that are not bundled. They never run unconfined unless that was asked for.
    """
    if name != "auto":
        if problem := _BY_NAME[name].problem():
            raise HostError(f"the {name} sandbox does not work here: {problem}; see `arena doctor`")
        return _BY_NAME[name], ""
    problems = []
    for sandbox in REAL_SANDBOXES:
        if not (problem := sandbox.problem()):
            return sandbox, ""
        problems.append(f"{sandbox.name}: {problem}")
    reason = "; ".join(problems)
    if untrusted:
        raise ArenaError(
            f'bot "{untrusted[0]}" needs a sandbox, and none works here ({reason}).\n'
            "Install bubblewrap (apt install bubblewrap) or start Docker; `arena doctor` says more.\n"
            "For code that you trust, pass --sandbox none or set ARENA_SANDBOX=none."
        )
    return Plain(), reason
