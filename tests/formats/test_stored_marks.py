"""A final that an earlier release finished keeps its marks when its teams lose their members after the upgrade."""

import json
import shutil
from pathlib import Path

import pytest
from hosts import manage

SCRIPT = """
import json
from pathlib import Path
from django.core.management import call_command
from arena.site.competitions.sheets import grading_sheet

call_command("migrate")
Member.objects.all().delete()
Team.objects.filter(is_house=False).update(active=None)
Path("sheet.json").write_text(json.dumps(grading_sheet(Competition.objects.get(slug="cup"), "")))
"""


@pytest.mark.parametrize("release", ["f451523", "08ccfbd"])
def test_a_stored_finals_marks_outlive_its_teams(release):
    stored = Path(__file__).parent / release
    shutil.unpack_archive(stored / "site.zip", "site")
    manage(Path("site").resolve(), "shell", "--command", SCRIPT)
    facts = json.loads((stored / "facts.json").read_text())["site"]["api"]
    (table,) = (answer["standings"] for path, answer in facts.items() if path.endswith("cup/final"))
    rows = [row for row in json.loads(Path("sheet.json").read_text()) if row["final_rating"] is not None]

    assert rows
    assert {row["team"]: row["final_rating"] for row in rows} == pytest.approx(
        {row["name"]: row["rating"] for row in table if not row["name"].startswith("steady")}
    )
