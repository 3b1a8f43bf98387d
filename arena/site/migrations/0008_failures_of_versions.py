"""A failure refers to the version that it concerns. Until now, only the start of its text said which."""

from typing import Any

from django.db import migrations, models


def link_failures(apps: Any, editor: Any) -> None:
    """Two competitions may each have a version of one label. Such a failure is given to the later."""
    database = editor.connection.alias
    versions = apps.get_model("site", "Version").objects.using(database).order_by("pk")
    labels = {f"{name} v{number}: ": pk for pk, name, number in versions.values_list("pk", "team__name", "number")}
    failures = apps.get_model("site", "Failure").objects.using(database)
    for number, text in list(failures.values_list("pk", "text")):
        if label := max(filter(text.startswith, labels), key=len, default=None):
            failures.filter(pk=number).update(version=labels[label])


class Migration(migrations.Migration):
    dependencies = [("site", "0007_workbook_cells")]

    operations = [
        migrations.AddField(
            "failure",
            "version",
            models.ForeignKey("site.version", models.CASCADE, null=True, related_name="failures"),
        ),
        migrations.RunPython(link_failures, migrations.RunPython.noop),
    ]
