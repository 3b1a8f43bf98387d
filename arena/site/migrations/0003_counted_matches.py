"""Matches say whether they count, and a final says who has no place in it."""

import struct
from typing import Any

from django.db import migrations, models
from django.db.models import F

_AT_ONCE = 500
_TALLY_BYTES = 8 * (4 + 1 + 8 + 64)


def complete_tallies(apps: Any, schema_editor: Any) -> None:
    """Each gains the contracts that its places bid and made. All are in their versions' figures so far."""
    matches = apps.get_model("site", "Match").objects.using(schema_editor.connection.alias)
    while batch := list(matches.filter(counts=None).prefetch_related("places")[:_AT_ONCE]):
        for match in batch:
            places = sorted(match.places.all(), key=lambda place: place.index)
            more = struct.pack("<8q", *(place.bid for place in places), *(place.made for place in places))
            matches.filter(pk=match.pk).update(tally=bytes(match.tally)[:_TALLY_BYTES] + more, counts=True)


def convert_paces(apps: Any, schema_editor: Any) -> None:
    """CPU time is the best guess at real time until a version's next match."""
    versions = apps.get_model("site", "Version").objects.using(schema_editor.connection.alias)
    versions.filter(boards__gt=0).update(seconds_per_deal=F("cpu_seconds") / (4 * F("boards")))


def mark_fillers(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    house = set(apps.get_model("site", "Team").objects.using(alias).filter(is_house=True).values_list("active"))
    for final in apps.get_model("site", "Final").objects.using(alias):
        is_filled = len(final.entries) == 4
        final.entries = [each | {"filler": is_filled and (each["version"],) in house} for each in final.entries]
        final.save(update_fields=["entries"])
    for board in apps.get_model("site", "Leaderboard").objects.using(alias):
        board.rows = [row | {"filler": row["status"] == "house", "mark": None} for row in board.rows]
        board.save(update_fields=["rows"])


class Migration(migrations.Migration):
    dependencies = [("site", "0002_fixed_plans")]

    operations = [
        migrations.AddField("match", "key", models.CharField(max_length=64, null=True, unique=True)),
        migrations.AddField("match", "counts", models.BooleanField(db_index=True, null=True)),
        migrations.AddField("place", "contracts", models.JSONField(null=True)),
        migrations.AddField("version", "bench_evidence", models.TextField(blank=True)),
        migrations.AddField("version", "seconds_per_deal", models.FloatField(null=True)),
        migrations.AddField("final", "fined", models.JSONField(default=dict)),
        migrations.AddField("final", "marks", models.JSONField(null=True)),
        migrations.AddField("final", "lines", models.JSONField(default=list)),
        migrations.RunPython(convert_paces, migrations.RunPython.noop),
        migrations.RemoveField("version", "cpu_seconds"),
        migrations.RunPython(complete_tallies, migrations.RunPython.noop),
        migrations.RunPython(mark_fillers, migrations.RunPython.noop),
    ]
