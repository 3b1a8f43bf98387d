"""A draft of a class list keeps its workbook's cells, so that the workbook is opened only once."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("site", "0006_stages")]

    operations = [migrations.AddField("listdraft", "workbook", models.TextField(default=""))]
