"""How each bot of a league has changed from one version to the next."""

from datetime import UTC, date, datetime
from typing import NamedTuple

from arena.results.plan import Plan
from arena.results.standings import HeadToHead, Standing
from arena.results.table import FolderFit


class VersionRow(NamedTuple):
    """A VersionRow is one version of a bot, with its `change` in rating from the version before, if there is one."""

    standing: Standing
    added: date
    change: HeadToHead | None


def families_of(plan: Plan, fit: FolderFit) -> dict[str, list[VersionRow]]:
    """Return the versions of each bot of a league that has several, the earliest first."""
    rows = {row.name: row for row in fit.lines}
    families: dict[str, list[VersionRow]] = {}
    for entry, member in plan.league_entrants:
        earlier, row = families.setdefault(member.family, []), rows[entry.name]
        change = fit.head_to_head(row.name, earlier[-1].standing.name) if earlier else None
        earlier.append(VersionRow(row, datetime.fromtimestamp(member.added, UTC).date(), change))
    return {family: versions for family, versions in families.items() if len(versions) > 1}
