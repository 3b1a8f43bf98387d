"""This module chooses which back end to use."""

from collections.abc import Sequence
from textwrap import indent

from arena.errors import HostError
from arena.sandbox import remedies
from arena.sandbox.base import Sandbox
from arena.sandbox.bubblewrap import Bubblewrap
from arena.sandbox.cgroups import cgroup_problem
from arena.sandbox.docker import Docker
from arena.sandbox.plain import Plain

REAL_SANDBOXES: tuple[Sandbox, ...] = (Bubblewrap(), Docker())
_BY_NAME = {sandbox.name: sandbox for sandbox in (*REAL_SANDBOXES, Plain())}


def choose_sandbox(name: str, untrusted: Sequence[str]) -> tuple[Sandbox, str]:
    """Return the back end called `name`, or for `auto` the first that works. Raises `HostError` if none will do.

    `untrusted` names the bots that are not bundled, which never run unconfined unless the user asked for that. If there
    are no such bots and no sandbox works, `auto` gives the back end `none`. The second value then says why no sandbox
    works, and is otherwise empty.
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
        raise HostError(
            f'bot "{untrusted[0]}" needs a sandbox, and none works here ({reason}).\n'
            f"{remedies.ANY_SANDBOX}; `arena doctor` says more.\n"
            "For code that you trust, pass --sandbox none or set ARENA_SANDBOX=none."
        )
    return Plain(), reason


def choose_strict_sandbox(name: str) -> Sandbox:
    """Return a sandbox that is fit for strangers' uploads: it works, and the kernel enforces its limits.

    Raises `HostError`, with the remedies, if `name` allows no such sandbox.
    """
    findings = []
    for sandbox in REAL_SANDBOXES:
        if name not in ("auto", sandbox.name):
            continue
        if problem := sandbox.problem():
            findings.append(f"{sandbox.name}: {problem}\n{indent(remedies.remedy(sandbox.name, problem), '    ')}")
        elif sandbox.name == "bubblewrap" and (problem := cgroup_problem()):
            findings.append(f"bubblewrap: its limits are not enforced: {problem}\n{indent(remedies.CGROUPS, '    ')}")
        else:
            return sandbox
    findings = findings or ["Pass --sandbox auto, or unset ARENA_SANDBOX."]
    raise HostError("\n".join(["uploads are run only in a working sandbox with enforced limits.", *findings]))
