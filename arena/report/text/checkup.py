"""What `arena check` prints."""

from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from arena.limits import MB
from arena.referee.bot_process import Conditions
from arena.referee.checkup import Checkup
from arena.report.text.position import position_lines
from arena.rules import Phase
from arena.text import for_terminal

_DECISIONS = {Phase.AUCTION: "a call", Phase.TRUMP_CHOICE: "trumps", Phase.PLAY: "a card"}


def checkup_text(name: str, checkup: Checkup, conditions: Conditions, is_attached: bool = False) -> str:
    """Return the report of a bot's check: its drills, its faults, what it used, and the verdict.

    The verdict comes last for a terminal, which shows the end, and first for a site, which shows the beginning.
    """
    usage = ["An attached bot has no sandbox, and is not metered."] if is_attached else _usage(checkup, conditions)
    drills, faults, verdict = _drills(checkup), _faults(checkup), _verdict(name, checkup)
    is_on_site = not is_attached and conditions.is_on_site
    parts = (verdict, faults, usage, drills) if is_on_site else (drills, faults, usage, verdict)
    return for_terminal("\n\n".join(filter(None, ("\n".join(part).lstrip("\n") for part in parts))))


def _drills(checkup: Checkup) -> Iterator[str]:
    faults = Counter(fault.drill for fault in checkup.faults)
    width = max(map(len, checkup.turns))
    for drill, turns in checkup.turns.items():
        outcome = f"{faults[drill]} failed" if faults[drill] else "ok" if turns else ""
        if drill in checkup.unfinished:
            outcome = f"{outcome}, and the rest not tried" if outcome else "not tried"
        yield f"{drill:{width}}  {turns:3} turns  {outcome or 'ok'}"


def _faults(checkup: Checkup) -> Iterator[str]:
    # A bot that always fails would otherwise bury the summary under a thousand positions.
    shown: set[tuple[str, str]] = set()
    evidence_shown = {""}
    for drill, position, failure in checkup.faults:
        if (drill, failure.kind) not in shown:
            shown.add((drill, failure.kind))
            yield f"\nIn {drill}, it {failure.summary} ({failure.kind}):"
            yield indent("\n".join(position_lines(position)), "    ")
            if failure.evidence not in evidence_shown and len(evidence_shown) <= 5:
                evidence_shown.add(failure.evidence)
                yield "\n" + indent(failure.evidence.rstrip(), "    ")
    if checkup.is_overdrawn:
        yield "\nIts turns together took more time than they earned, so in a match some of its deals would be fined."
    if (last := checkup.retired_by) and (checkup.unfinished or not checkup.faults):
        yield f"\nIt was asked nothing more after it {last.summary} ({last.kind})."
        if last.evidence and not checkup.faults:
            yield indent(last.evidence.rstrip(), "    ")


def _usage(checkup: Checkup, conditions: Conditions) -> Iterator[str]:
    limits, stats = conditions.limits, checkup.stats
    times = (
        f"{1000 * checkup.cpu_seconds[phase] / count:.2f} ms for {_DECISIONS[phase]}"
        for phase, count in checkup.decisions.items()
    )
    yield f"Start     {stats.start_seconds:.2f} s, of {limits.start_seconds:g} s"
    yield f"CPU time  {', '.join(times) or 'no turns'}, of {limits.decision_ms:g} ms each"
    yield f"Memory    {stats.memory_bytes / MB:.0f} MB, of {limits.memory_mb} MB"
    yield f"Sandbox   {conditions.sandbox.name}"


def _verdict(name: str, checkup: Checkup) -> Iterator[str]:
    if checkup.faults:
        failed = f"{len(checkup.faults)} of {checkup.turns.total()} turns"
        yield f'Bot "{name}" failed {failed}. The first fault of each kind is shown.'
    elif not checkup.has_passed:
        yield f'Bot "{name}" failed, for the reason shown.'
    else:
        yield f'Bot "{name}" passed: {checkup.turns.total()} turns and no faults.'
    if checkup.remedy:
        yield checkup.remedy
