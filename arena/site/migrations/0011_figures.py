"""A version's current figures get a table of their own.

The next two migrations fill it and remove the old copies. They are separate because PostgreSQL cannot always alter a
table in the transaction that changed its rows.
"""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("site", "0010_earlier_authors")]

    operations = [
        migrations.CreateModel(
            name="Figures",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        "site.version", models.CASCADE, primary_key=True, serialize=False, related_name="fitted"
                    ),
                ),
                ("position", models.IntegerField(null=True)),
                ("status", models.CharField(max_length=12)),
                ("boards", models.BigIntegerField(default=0)),
                ("chips", models.BigIntegerField(default=0)),
                ("bid", models.BigIntegerField(default=0)),
                ("made", models.BigIntegerField(default=0)),
                ("faults", models.BigIntegerField(default=0)),
                ("rating", models.FloatField(null=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("rank", models.IntegerField(null=True)),
                ("best_rank", models.IntegerField(null=True)),
                ("worst_rank", models.IntegerField(null=True)),
                ("beats_next", models.FloatField(null=True)),
                ("group", models.IntegerField(null=True)),
            ],
        ),
    ]
