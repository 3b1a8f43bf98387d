"""How each bot of a league has changed from one version to the next."""

from datetime import UTC, date, datetime
from typing import NamedTuple

from arena.results.plan import Plan
from arena.results.standings import HeadToHead, Standing
from arena.results.table import FolderFit


class VersionRow(NamedTuple):
    """One version, beside the one before it."""

    standing: Standing
    added: date
    change: HeadToHead | None


def families_of(plan: Plan, fit: FolderFit) -> dict[str, list[VersionRow]]:
    """For each name that has several versions, those versions from the first."""
    rows = {row.name: row for row in fit.lines}
    families: dict[str, list[VersionRow]] = {}
    for entry, member in plan.league_entrants:
        earlier, row = families.setdefault(member.family, []), rows[entry.name]
        change = fit.head_to_head(row.name, earlier[-1].standing.name) if earlier else None
        earlier.append(VersionRow(row, datetime.fromtimestamp(member.added, UTC).date(), change))
    return {family: versions for family, versions in families.items() if len(versions) > 1}
