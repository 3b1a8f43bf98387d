"""How each bot of a league has changed from one version to the next."""

from datetime import UTC, date, datetime
from typing import NamedTuple

from arena.results.plan import LeaguePlan, Plan
from arena.results.standings import Fit, HeadToHead, Standing


class VersionRow(NamedTuple):
    """One version, beside the one before it."""

    standing: Standing
    added: date
    change: HeadToHead | None


def families_of(plan: Plan, fit: Fit) -> dict[str, list[VersionRow]]:
    """For each name that has several versions, those versions from the first."""
    positions = {row.name: (at, row) for at, row in enumerate(fit.lines)}
    families: dict[str, list[VersionRow]] = {}
    for entry, member in plan.entrants if isinstance(plan, LeaguePlan) else ():
        earlier, (at, row) = families.setdefault(member.family, []), positions[entry.name]
        change = fit.head_to_head(at, positions[earlier[-1].standing.name][0]) if earlier else None
        earlier.append(VersionRow(row, datetime.fromtimestamp(member.added, UTC).date(), change))
    return {family: rows for family, rows in families.items() if len(rows) > 1}
