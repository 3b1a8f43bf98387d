"""What `arena verify` prints about a final, and the terms of its plan, which the site shows too."""

import dataclasses
from collections.abc import Iterator, Sequence
from datetime import UTC
from textwrap import fill

from arena.execution.settings import Settings
from arena.referee.boards import ROTATIONS
from arena.report.figures import counted, listed
from arena.results.verify_final import VerifiedFinal
from arena.text import for_terminal

_WIDTH = 110
_LABEL_WIDTH = 13


def terms_of(settings: Settings, stages: Sequence[Sequence[int]]) -> dict[str, str]:
    """Describe a final's length, rules, limits and packages, by label.

    Each of the `stages` is its number of entries, its number of matches, and the boards in each match.
    """
    lengths: dict[str, str] = {}
    for number, (size, matches, boards) in enumerate(stages, 1):
        length = f"{counted(matches, 'match', 'matches')} of {counted(boards * ROTATIONS, 'deal')}"
        among = f"the {size} rated highest on the boards of stage {number - 1}" if number > 1 else f"all {size}"
        lengths |= {f"Stage {number}": f"{length}, among {among}"} if len(stages) > 1 else {"Length": length}
    rules = [*map(str, settings.rules.variants)]
    rules += [f"{contract} pays {value}" for contract, value in settings.rules.host_values.items()]
    limits = {name: value for name, value in dataclasses.asdict(settings.limits).items() if value is not None}
    return {
        **lengths,
        "Rules": ", ".join(rules) or "standard",
        "Limits": ", ".join(f"{name}={str(value).lower().removesuffix('.0')}" for name, value in limits.items()),
        "Packages": ", ".join(settings.packages) or "none",
    }


def final_text(verified: VerifiedFinal) -> str:
    """Describe a final that has been verified, and say what the reader must still check by hand."""
    return "\n".join(_lines(verified))


def _lines(verified: VerifiedFinal) -> Iterator[str]:
    final, plan, fixed = verified.final, verified.plan, verified.fixed
    yield "The seed follows from this plan:" if fixed else "This final was played as follows:"
    yield ""
    for number, entry in enumerate(plan.entries):
        yield _row("" if number else "Finalists", f"{entry.digest[:12]}  {entry.name}{' (filler)' * entry.is_filler}")
    for label, text in terms_of(plan.settings, plan.outline).items():
        yield _row(label, text)
    if final.public_source:
        yield _row("Draw", final.public_source)
        if fixed and fixed.draw:
            yield _row("Drawn at", fixed.draw.time.astimezone(UTC).isoformat(" ", "minutes"))
        yield _row("Public value", f'"{final.public_value}"')
    yield f"  {'Secret hash':{_LABEL_WIDTH}} {final.hash}"
    if fixed:
        yield f"  {'Plan hash':{_LABEL_WIDTH}} {verified.plan_hash}"
    yield ""
    yield from (fill(advice, _WIDTH) for advice in _advice(verified))


def _advice(verified: VerifiedFinal) -> Iterator[str]:
    has_draw = bool(verified.final.public_source)
    if not verified.fixed:
        yield (
            "It has no fixed plan. Its seed binds the secret, the finalists' files and any public value. It does not "
            "bind their names, the length, the schedule, the rules, the limits or the packages, and the finalists may "
            "have been chosen after the value was known."
        )
        if verified.final.hash not in verified.given_hashes:
            yield "Compare the secret's hash with the one that was published before the deadline, or pass it as --hash."
    elif verified.plan_hash in verified.given_hashes:
        yield "The plan has the hash that you gave."
    else:
        when = "before the draw" if has_draw else "when the final began"
        yield f"Compare the plan's hash with the one that was published {when}, or pass it as --hash."
    for mark in sorted(set(verified.final.marks.values())):
        names = ", ".join(name for name, each in verified.final.marks.items() if each == mark)
        yield for_terminal(f"The organisers give no place to these, as {mark}, which the seed does not bind: {names}.")
    for stage, entries in sorted(verified.final.left_out.items()):
        table = f"stage {stage}'s table" if verified.plan.stages else "the table"
        yield for_terminal(f"The organisers had {table} counted again, without the matches of {listed(entries)}.")
    if verified.plan.stages:
        yield "Each cut follows from the boards of the stage before it, as they were played."
    if has_draw:
        yield "Compare the public value with what was really drawn."
    else:
        yield "There was no public draw, so an organiser who read the secret could have known the boards beforehand."


def _row(label: str, text: str) -> str:
    # Wrapping also turns a line break in a stranger's text into a space.
    start = f"  {label:{_LABEL_WIDTH}} "
    return for_terminal(fill(text[:2000], _WIDTH, initial_indent=start, subsequent_indent=" " * len(start)))
