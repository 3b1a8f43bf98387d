"""A final gets a fixed plan and a draw of its own, and a link notes who made it."""

from typing import Any

from django.conf import settings
from django.db import migrations, models


def copy_public_sources(apps: Any, schema_editor: Any) -> None:
    for final in apps.get_model("site", "Final").objects.using(schema_editor.connection.alias):
        final.public_source = final.competition.public_source
        final.save(update_fields=["public_source"])


class Migration(migrations.Migration):
    dependencies = [("site", "0001_initial")]

    operations = [
        migrations.AddField("competition", "draw_time", models.DateTimeField(blank=True, null=True)),
        migrations.AddField("final", "plan", models.TextField(blank=True)),
        migrations.AddField("final", "plan_hash", models.CharField(blank=True, max_length=64)),
        migrations.AddField("final", "public_source", models.CharField(blank=True, max_length=200)),
        migrations.AddField("final", "draw_time", models.DateTimeField(null=True)),
        migrations.AddField(
            "ticket",
            "made_by",
            models.ForeignKey(null=True, on_delete=models.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.RunPython(copy_public_sources, migrations.RunPython.noop),
    ]
