import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import arena.site.models.competitions


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                (
                    "username",
                    models.CharField(
                        max_length=40,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^\\w[\\w.@+-]*\\Z", "Use letters, digits and . @ + - _, starting with a letter."
                            )
                        ],
                    ),
                ),
                ("is_organiser", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Competition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                ("slug", models.SlugField(max_length=40, unique=True)),
                ("description", models.TextField(blank=True, max_length=5000)),
                ("deadline", models.DateTimeField()),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("is_open", models.BooleanField(default=True)),
                (
                    "team_size",
                    models.IntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "uploads_per_day",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000),
                        ],
                    ),
                ),
                (
                    "storage_mb",
                    models.IntegerField(
                        default=1000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "provisional_boards",
                    models.IntegerField(
                        default=500,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "settled_boards",
                    models.IntegerField(
                        default=10000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000000),
                        ],
                    ),
                ),
                ("runtimes", models.JSONField(default=list)),
                ("packages", models.JSONField(default=list)),
                ("variants", models.JSONField(default=list)),
                ("values", models.JSONField(default=dict)),
                ("limits", models.JSONField(default=dict)),
                ("is_paused", models.BooleanField(default=False)),
                ("secret", models.CharField(default=arena.site.models.competitions.new_secret, max_length=64)),
                ("public_source", models.CharField(blank=True, max_length=200)),
                ("was_reopened", models.BooleanField(default=False)),
                ("finals_abandoned", models.IntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("count", models.IntegerField(default=1)),
                ("latest", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("index", models.IntegerField()),
                ("chips", models.IntegerField()),
                ("bid", models.IntegerField()),
                ("made", models.IntegerField()),
                ("faults", models.IntegerField()),
            ],
            options={
                "ordering": ("index",),
            },
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("boards", models.IntegerField()),
                ("replay_bytes", models.IntegerField()),
                ("tally", models.BinaryField()),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="matches", to="site.competition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Leaderboard",
            fields=[
                (
                    "competition",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="site.competition",
                    ),
                ),
                ("is_stale", models.BooleanField(default=True)),
                ("edition", models.BigIntegerField(default=0)),
                ("rows", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Final",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("entries", models.JSONField()),
                ("matches", models.IntegerField()),
                ("boards_per_match", models.IntegerField()),
                ("public_value", models.CharField(blank=True, max_length=200)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("deals_played", models.BigIntegerField(default=0)),
                ("finished", models.DateTimeField(null=True)),
                ("standings", models.JSONField(default=list)),
                (
                    "competition",
                    models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, to="site.competition"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("email", models.CharField(max_length=200)),
                ("student_id", models.CharField(max_length=200)),
                ("code", models.CharField(default=arena.site.models.competitions.new_code, max_length=12, unique=True)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="site.competition"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Log",
            fields=[
                (
                    "place",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="site.place"
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Replay",
            fields=[
                (
                    "match",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="site.match"
                    ),
                ),
                ("records", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="place",
            name="match",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="places", to="site.match"
            ),
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=48)),
                ("folded_name", models.TextField()),
                (
                    "join_code",
                    models.CharField(default=arena.site.models.competitions.new_code, max_length=12, unique=True),
                ),
                ("is_house", models.BooleanField(default=False)),
                ("extension", models.DateTimeField(null=True)),
                ("disqualified", models.CharField(blank=True, max_length=300)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="teams", to="site.competition"
                    ),
                ),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="site.team"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("hash", models.CharField(max_length=64, unique=True)),
                ("expires", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                ("hash", models.CharField(max_length=64, unique=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tokens", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.IntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                ("runtime", models.CharField(max_length=20)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("status", models.CharField(db_index=True, default="queued", max_length=10)),
                ("benched", models.CharField(blank=True, max_length=300)),
                ("strikes", models.IntegerField(default=0)),
                ("boards", models.BigIntegerField(default=0)),
                ("chips", models.BigIntegerField(default=0)),
                ("bid", models.BigIntegerField(default=0)),
                ("made", models.BigIntegerField(default=0)),
                ("faults", models.BigIntegerField(default=0)),
                ("cpu_seconds", models.FloatField(default=0)),
                ("start_seconds", models.FloatField(default=0)),
                ("charted_boards", models.BigIntegerField(default=0)),
                ("contracts", models.JSONField(default=dict)),
                ("verdict", models.TextField(blank=True)),
                ("log", models.TextField(blank=True)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="site.team"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uploads", to="site.team"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
                ("version", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="site.version")),
            ],
        ),
        migrations.AddField(
            model_name="team",
            name="active",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="site.version"
            ),
        ),
        migrations.CreateModel(
            name="RatingPoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("boards", models.BigIntegerField()),
                ("rating", models.FloatField()),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="history", to="site.version"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="place",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="places", to="site.version"
            ),
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("competition", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="site.competition")),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="site.team"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "user"), name="one_team_for_a_user")],
            },
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("team", "number"), name="one_version_of_a_number"),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("team", "digest"), name="one_version_of_some_bytes"),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("competition", "folded_name"), name="one_team_of_a_name"),
        ),
    ]
