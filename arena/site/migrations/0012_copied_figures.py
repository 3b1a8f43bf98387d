"""The figures are copied from the versions' counts and the leaderboards' rows, to be shown until the next fit."""

from typing import Any

from django.db import migrations

from arena.rules import FINE

_COUNTS = ("boards", "chips", "bid", "made", "faults")
_ESTIMATES = ("rating", "low", "high", "rank", "best_rank", "worst_rank", "beats_next", "group")


def copy_figures(apps: Any, schema_editor: Any) -> None:
    versions, boards, figures = (apps.get_model("site", name) for name in ("Version", "Leaderboard", "Figures"))
    database = schema_editor.connection.alias
    listed = {
        row["version"]: {"position": position, "status": row["status"]} | {name: row.get(name) for name in _ESTIMATES}
        for rows in boards.objects.using(database).values_list("rows", flat=True)
        for position, row in enumerate(rows)
    }
    figures.objects.using(database).bulk_create(
        figures(
            version_id=number, **dict(zip(_COUNTS, counts, strict=True)), **listed.get(number, {"status": "retired"})
        )
        for number, *counts in versions.objects.using(database).values_list("pk", *_COUNTS)
        if number in listed or any(counts)
    )


def copy_figures_back(apps: Any, schema_editor: Any) -> None:
    versions, boards, figures = (
        apps.get_model("site", name).objects.using(schema_editor.connection.alias)
        for name in ("Version", "Leaderboard", "Figures")
    )
    for counts in figures.values("version", *_COUNTS):
        versions.filter(pk=counts.pop("version")).update(**counts)
    for board in boards.all():
        listed = figures.filter(version__team__competition=board.pk, position__isnull=False).order_by("position")
        board.rows = [_row_of(each) for each in listed.select_related("version__team")]
        board.save(update_fields=["rows"])
    figures.delete()


def _row_of(figures: Any) -> dict[str, Any]:
    return {name: getattr(figures, name) for name in (*_ESTIMATES, *_COUNTS[1:], "status")} | {
        "version": figures.pk,
        "name": figures.version.team.name,
        "deals": 4 * figures.boards,
        "fines": FINE * figures.faults,
        "filler": figures.status == "house",
        "mark": "benched" if figures.status == "benched" else None,
    }


class Migration(migrations.Migration):
    dependencies = [("site", "0011_figures")]

    operations = [migrations.RunPython(copy_figures, copy_figures_back)]
