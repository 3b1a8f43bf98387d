"""A final records who was in each team, so that their marks outlive the team."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("site", "0008_failures_of_versions")]

    operations = [
        migrations.CreateModel(
            name="Author",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("competition", models.ForeignKey("site.competition", models.CASCADE, related_name="authors")),
                ("user", models.ForeignKey("site.user", models.SET_NULL, null=True)),
                ("version", models.ForeignKey("site.version", models.CASCADE, related_name="authors")),
                ("was_last_listed", models.BooleanField(default=False)),
            ],
        ),
    ]
