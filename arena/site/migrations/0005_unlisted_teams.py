"""An erased team remembers whether it had nobody on the class list.

That is not known of the teams that were erased earlier, so their matches go on counting.
"""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("site", "0004_courses")]

    operations = [migrations.AddField("team", "was_unlisted", models.BooleanField(default=False))]
