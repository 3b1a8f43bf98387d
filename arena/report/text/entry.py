"""A team's versions and a competition's standings as text, from the answers of a site's API."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TextIO

from arena.report.figures import chips_and_fines, counted, interval, rank_range, signed
from arena.report.text.tables import write_csv, write_json, write_lines, write_table

Answer = Mapping[str, Any]


def write_versions(
    team: Answer, versions: Sequence[Answer], matches: Sequence[Answer], form: str, file: TextIO
) -> None:
    """Write a team's versions, and the latest `matches` of its active version."""
    if form == "json":
        write_json({"team": team, "versions": versions, "matches": matches}, file)
        return
    if form == "csv":
        write_csv(versions, file)
        return
    if versions:
        write_table(list(map(_version_cells, versions)), ["Version", "Uploaded", "State", "Message"], form, file)
    if matches:
        write_lines(["", "The active version's latest matches, for `arena logs` and `arena download`:", ""], form, file)
        write_table([_match_cells(each, team["active_id"]) for each in matches], ["Played"], form, file)
    left = team["obstacle"] or f"It has {counted(team['uploads_left'], 'upload')} left for now."
    write_lines(["", f"Team {team['name']}: {', '.join(team['members'])}. {left}"], form, file, "dim")


def write_site_standings(rows: Sequence[Answer], is_final: bool, form: str, file: TextIO) -> None:
    """Write the standings of a site's final, or of its ladder."""
    if form == "json":
        write_json({"is_final": is_final, "standings": rows}, file)
    elif form == "csv":
        write_csv(rows, file)
    else:
        has_stages = any(row.get("stage", 1) > 1 for row in rows)
        if rows:
            write_table([_standing_cells(row, has_stages) for row in rows], ["Bot"], form, file)
        scale = "final. Rating: chips per 100 deals against three typical finalists"
        scale += " of its last stage. Those who went on are placed first" if has_stages else ""
        scale = scale if is_final else "ladder. Rating: chips per 100 deals more than steady would win"
        write_lines(["", f"This is the {scale}."], form, file, "dim")


def _version_cells(version: Answer) -> dict[str, str]:
    state = {"queued": "being checked", "passed": "active" if version["is_active"] else "passed"}.get(version["status"])
    return {
        "Version": f"v{version['number']}",
        "Uploaded": _local_time(version["created"]),
        "State": "benched" if version["benched"] else state or version["status"],
        "Rating": signed(version["rating"]),
        "95% interval": interval(version["low"], version["high"]) if version["boards"] else "-",
        "Deals": f"{4 * version['boards']:,}",
        "Faults": f"{version['faults']:,}",
        "Message": version["message"],
    }


def _match_cells(match: Answer, version: int) -> dict[str, str]:
    own = next(place for place in match["places"] if place["version_id"] == version)
    return {
        "Match": str(match["id"]),
        "Played": _local_time(match["created"]),
        "Deals": f"{4 * match['boards']:,}",
        "Chips": chips_and_fines(own["chips"], own["fines"]),
        "Faults": f"{own['faults']:,}",
    }


def _standing_cells(row: Answer, has_stages: bool) -> dict[str, str]:
    word = row["mark"] or ("filler" if row["filler"] else row["status"])
    return {
        "Rank": str(row["rank"] or "-"),
        "Bot": row["name"] if word == "rated" else f"{row['name']} ({word})",
        **({"Stage": str(row["stage"])} if has_stages else {}),
        "Rating": signed(row["rating"]),
        "95% interval": "by definition" if row["status"] == "house" else interval(row["low"], row["high"]),
        "Range": rank_range(row["best_rank"], row["worst_rank"]),
        "Deals": f"{row['deals']:,}",
        "Faults": f"{row['faults']:,}",
    }


def _local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
