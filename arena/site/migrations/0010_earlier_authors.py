"""A final that an earlier release planned has no record of its authors, so it takes its teams as they now stand."""

from typing import Any

from django.db import migrations


def record_authors(apps: Any, schema_editor: Any) -> None:
    finals, members, authors = (apps.get_model("site", name) for name in ("Final", "Member", "Author"))
    versions, database = apps.get_model("site", "Version"), schema_editor.connection.alias
    for competition, entries in finals.objects.using(database).values_list("competition", "entries"):
        played = versions.objects.using(database).filter(pk__in=[entry["version"] for entry in entries])
        finalists = dict(played.values_list("team", "pk"))
        present = members.objects.using(database).filter(competition=competition).order_by("pk")
        authors.objects.using(database).bulk_create(
            authors(competition_id=competition, user_id=user, version_id=version)
            for user, team, active in present.values_list("user", "team", "team__active")
            if (version := finalists.get(team, active))
        )


def forget_authors(apps: Any, schema_editor: Any) -> None:
    apps.get_model("site", "Author").objects.using(schema_editor.connection.alias).delete()


class Migration(migrations.Migration):
    dependencies = [("site", "0009_authors")]

    operations = [migrations.RunPython(record_authors, forget_authors)]
