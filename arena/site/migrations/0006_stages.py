"""Finals in stages, recounts and suspicions. A final that is already planned keeps the first method of the fit."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("site", "0005_unlisted_teams"),
    ]

    operations = [
        migrations.AddField(
            model_name="final",
            name="later_stages",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="final",
            name="left_out",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="final",
            name="method",
            field=models.IntegerField(default=1),
        ),
        migrations.AddField(
            model_name="final",
            name="recounts",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="final",
            name="stage_tables",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="final",
            name="suspicions",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="leaderboard",
            name="suspicions",
            field=models.JSONField(default=list),
        ),
    ]
