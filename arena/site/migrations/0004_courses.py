"""What a course needs: fuller class lists, forms that are done once, and hiding and deleting."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("site", "0003_counted_matches"),
    ]

    operations = [
        migrations.AddField(
            model_name="competition",
            name="is_hidden",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="invitation",
            name="course_columns",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="invitation",
            name="login",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="team",
            name="is_erased",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="upload",
            name="is_counted",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="version",
            name="message",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.CreateModel(
            name="ListDraft",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=200)),
                ("data", models.BinaryField()),
                ("encoding", models.CharField(blank=True, max_length=20)),
                ("meanings", models.JSONField(null=True)),
                ("edits", models.JSONField(default=dict)),
                ("choices", models.JSONField(default=dict)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="list_drafts", to="site.competition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64, unique=True)),
                ("expires", models.DateTimeField(db_index=True)),
                ("location", models.TextField(blank=True)),
                ("session_hash", models.CharField(blank=True, max_length=128)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
