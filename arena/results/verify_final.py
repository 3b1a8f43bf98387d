"""Checking what a final has beyond other results: its fixed plan, its seed and its published table."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.results.cuts import TOLERANCE
from arena.results.final import (
    FINAL_FILE,
    FIXED_PLAN_FILE,
    FinalFile,
    FixedPlan,
    final_seed,
    is_legible,
    read_description,
    seed_without_a_plan,
)
from arena.results.plan import Kind, Plan
from arena.results.standings import Standing
from arena.results.store import PLAN_FILE, Results
from arena.results.table import FolderFit
from arena.text import hash_of

_COUNTS = ("deals", "chips", "bid", "made", "faults")
_LATER_KEYS = ("fines", "filler", "mark", "stage")
"""The tables of earlier releases lack some of these."""


class VerifiedFinal(NamedTuple):
    """A verified final is a final that has passed its checks, with the facts to show the user.

    Only the user knows what the organisers announced, and so can compare these facts with the announcement.
    """

    final: FinalFile
    plan: Plan
    fixed: FixedPlan | None
    plan_hash: str | None
    given_hashes: set[str]


def is_final(folder: Path) -> bool:
    """Return whether a results folder has either of the files that only a final has."""
    return (folder / FINAL_FILE).exists() or (folder / FIXED_PLAN_FILE).exists()


def verify_final(results: Results, published_hashes: Iterable[str]) -> VerifiedFinal:
    """Check a final's secret, plan, seed, schedule and table. Raises `ArenaError` for the first thing that is wrong.

    Each of `published_hashes` must be the plan's hash or the secret's. The deals are left for `verify_folder` to check.
    """
    plan = results.plan
    if not (results.folder / FINAL_FILE).exists():
        raise ArenaError(f"these results are not a final's: there is no {FINAL_FILE}")
    final, _ = read_description(results.folder / FINAL_FILE, FinalFile)
    if hash_of(final.secret) != final.hash:
        raise ArenaError("the secret does not have the hash that was published")
    if (results.folder / FIXED_PLAN_FILE).exists():
        fixed, plan_hash = read_description(results.folder / FIXED_PLAN_FILE, FixedPlan)
        _check_plan(plan, final, fixed, plan_hash)
    else:
        fixed, plan_hash = None, None
        _check_seed_without_a_plan(plan, final)
    given = {each.strip().lower() for each in published_hashes}
    if given - {final.hash, plan_hash}:
        its_plan = f"its plan the hash {plan_hash}" if plan_hash else "it has no fixed plan"
        raise ArenaError(f"this final's secret has the hash {final.hash}, and {its_plan}. That is not the one given")
    for stage in range(len(plan.cuts) + 1):
        played = Counter(entry for match in plan.matches_of(stage) for entry in plan.matches[match])
        if plan.kind is Kind.COMPARISON or len(played) != len(plan.entries_of(stage)) or len(set(played.values())) != 1:
            raise ArenaError("the entries do not all play equally often")
    _check_table(results, final)
    return VerifiedFinal(final, plan, fixed, plan_hash, given)


def _check_plan(plan: Plan, final: FinalFile, fixed: FixedPlan, plan_hash: str) -> None:
    """Check that the plan that was played is the plan that was fixed, and that its seed follows from the draw."""
    played = dataclasses.replace(plan.with_cuts([]), seed=fixed.run.seed, sandbox=fixed.run.sandbox)
    for part in dataclasses.fields(Plan):
        if getattr(played, part.name) != getattr(fixed.run, part.name):
            raise ArenaError(f'"{part.name}" in {PLAN_FILE} is not as it was fixed in {FIXED_PLAN_FILE}')
    if fixed.secret_hash != final.hash:
        raise ArenaError("the secret is not the one that the plan names")
    source = fixed.draw.source if fixed.draw else ""
    if final.public_source != source or bool(final.public_value) != bool(source):
        raise ArenaError("the public value is not from the draw that the plan names")
    if source and not is_legible(final.public_value):
        raise ArenaError("the public value is not plain letters and numbers, so it may not be what it seems")
    if plan.seed != final_seed(final.secret, plan_hash, final.public_value):
        raise ArenaError("the seed does not follow from the secret, the plan and the public value")


def _check_seed_without_a_plan(plan: Plan, final: FinalFile) -> None:
    digests = [entry.digest for entry in plan.entries]
    if plan.seed != seed_without_a_plan(final.secret, digests, final.public_value) or digests != sorted(digests):
        raise ArenaError(
            f"there is no {FIXED_PLAN_FILE}, and the seed does not follow from the secret, the entries and the public "
            "value alone"
        )


def _check_table(results: Results, final: FinalFile) -> None:
    """Check the published table against the deals.

    Intervals are not checked, since a later release may improve them.
    """
    for stage, names in final.left_out.items():
        if not 1 <= stage <= len(results.plan.stages) + 1 or any(
            final.marks.get(name) != "disqualified" for name in names
        ):
            raise ArenaError("only a disqualified finalist's matches can be left out, and only of one of the stages")
    fit = FolderFit(results)
    tables = [fit.entries, *(stage.entries for stage in fit.stages if results.plan.stages)]
    if [len(table) for table in tables] != [len(table) for table in (final.standings, *final.stages)]:
        raise ArenaError("the published table does not have a row for each entry")
    for ours, published in zip(tables, (final.standings, *final.stages), strict=True):
        unmatched = {row.name: row for row in ours}
        for in_its_place, theirs in zip(ours, published, strict=True):
            row = unmatched.pop(str(theirs.get("name")), None)
            if not (row and _are_level(row, in_its_place)):
                raise _differs(in_its_place, "name", theirs)
            if theirs.get("rank") != row.rank and theirs.get("rank") not in _possible_ranks(row, ours):
                raise _differs(row, "rank", theirs)
            if not _is_close(row.rating, theirs.get("rating")):
                raise _differs(row, "rating", theirs)
            keys = (*_COUNTS, *(key for key in _LATER_KEYS if key in theirs))
            if key := next((key for key in keys if theirs.get(key) != getattr(row, key)), None):
                raise _differs(row, key, theirs)


def _is_close(rating: float | None, other: object) -> bool:
    if rating is None or not isinstance(other, int | float):
        return rating is other
    return rating - TOLERANCE <= other <= rating + TOLERANCE


def _are_level(one: Standing, other: Standing) -> bool:
    """Return whether another machine, with other last digits, could have put the two rows in either order."""
    return one.stage == other.stage and _is_close(one.rating, other.rating)


def _possible_ranks(row: Standing, table: Iterable[Standing]) -> list[int]:
    """Return the ranks that another machine could have given a row, among the rows that are level with it."""
    ranks = [other.rank for other in table if row.rank and other.rank and _are_level(row, other)]
    return list(range(min(ranks), min(ranks) + len(ranks))) if ranks else []


def _differs(row: Standing, key: str, theirs: Mapping[str, object]) -> ArenaError:
    return ArenaError(
        f'the published table has {theirs.get(key)!s:.80} as the {key} of "{row.name}", and not {getattr(row, key)}'
    )
