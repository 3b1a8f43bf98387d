"""The versions' counts and the leaderboards' rows are removed, now that `Figures` holds both."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("site", "0012_copied_figures")]

    operations = [
        migrations.RemoveField("leaderboard", "rows"),
        *(migrations.RemoveField("version", name) for name in ("boards", "chips", "bid", "made", "faults")),
    ]
