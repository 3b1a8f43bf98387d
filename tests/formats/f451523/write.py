"""How the files beside this were written. It runs only on that commit, and they must never be written again.

From a checkout of f451523, as root: PYTHONPATH=tests:tests/site .venv/bin/python write.py EMPTY_FOLDER
"""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from support import ARENA, light_bidder, run_arena, wait_for, write_bot

TALKER = """
def bid(self, turn):
    time.sleep(0.002)
    turn.note = "private note of NAME"
    return turn.rng.choice(turn.legal[:3]) if turn.seed % 50 else 1 / 0
"""


def digest_of(folder):
    return hashlib.sha256(run_arena("export", folder).stdout.encode()).hexdigest()[:16]


def has_deals(folder):
    if Path(folder, "run.json").exists():
        with closing(sqlite3.connect(f"{folder}/results.sqlite", timeout=60)) as database:
            return database.execute("SELECT 1 FROM stretches").fetchall()
    return None


def write_runs():
    bot, bidder = write_bot("talker.py", TALKER), light_bidder()
    old = write_bot("old.py", TALKER.replace("% 50", "% 100"))
    runs = {
        "run": ("round-robin", bot, "random", *[bidder] * 10, "--matches=9", "--deals=8", "--variant=goulash"),
        "comparison": ("compare", bot, old, "--against", bidder, "--margin=25", "--deals=2400", "--value=solo=2"),
    }
    facts = {}
    for name, command in runs.items():
        command += ("--seed=stored", "--jobs=1", "--format=json")
        table = json.loads(run_arena(*command, f"--out=runs/{name}").stdout)
        facts[name] = {"export": digest_of(f"runs/{name}"), "table": table}
        with subprocess.Popen([*ARENA, *map(str, command), f"--out=runs/cut-{name}"]) as cut:
            wait_for(lambda name=name: has_deals(f"runs/cut-{name}"))
            cut.kill()
    shutil.make_archive("runs", "zip", "runs")
    return facts


def write_site():
    from arena.site.server import migrate

    from arena.site.folder import DataFolder

    folder = DataFolder(Path("site"))
    folder.create()
    folder.start_django()
    migrate(folder)
    from arena.site.running import ladder
    from cast import Person, change, run_until
    from django.conf import settings
    from django.db import connection
    from django.utils import timezone
    from hosts import bot_zip

    from arena.site import accounts, finals, teams, uploads
    from arena.site.models import Competition, Final, Place, Version

    settings.ALLOWED_HOSTS, ladder.BOARDS = ["testserver"], 8
    organiser, people = Person("organiser", is_organiser=True), {name: Person(name) for name in ("north", "south")}

    def competition_of(slug, **fields):
        deadline = timezone.now() + timedelta(days=1)
        competition = Competition.objects.create(name=slug, slug=slug, deadline=deadline, runtimes=["python"], **fields)
        uploads.seat_the_house(competition)
        for name, person in people.items():
            code = write_bot("entry.py", TALKER.replace("NAME", name).replace("% 50", "% 2**32")).read_text()
            uploads.take_upload(person.user, teams.start_team(person.user, competition, name), bot_zip(code))
        run_until(lambda: not Version.objects.filter(status="queued").exists())
        return competition

    def begin_final(competition, public_value=""):
        change(competition, deadline=timezone.now())
        finalists = list(Version.objects.filter(team__competition=competition, team__is_house=False))
        return finals.start_final(competition, finalists, finals.forecast(competition, finalists, 80, 1), public_value)

    cup = competition_of("cup", public_source="The raffle")
    cup.invitations.create(name="North", email="north@example.org", student_id="1", user=people["north"].user)
    run_until(lambda: Place.objects.filter(match__competition=cup, version__team__name="south").count() > 1)
    begin_final(cup, "Ticket 052")
    run_until(Final.objects.exclude(finished=None).exists)
    Path("final.zip").write_bytes(Person().get("/c/cup/final.zip").getvalue())
    begun, waiting = competition_of("begun"), competition_of("waiting")
    change(waiting, is_paused=True)
    begin_final(waiting)
    run_until((finals.folder_of(begin_final(begun)) / "run.json").exists)

    pages = ("competitions/cup/standings", "competitions/cup/final", "competitions/cup/matches")
    facts = {
        "hash": cup.hash,
        "tokens": {name: accounts.new_token(each.user, "stored")[1] for name, each in people.items()},
        "api": {path: organiser.api("get", path).json() for path in pages},
    }
    accounts.new_ticket(people["south"].user)
    connection.close()
    run_arena("backup", "--data=site", "backup.zip")
    shutil.make_archive("site", "zip", "site")
    return facts


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    os.environ["ARENA_CACHE"] = str(Path("cache").resolve())
    Path("facts.json").write_text(json.dumps({"runs": write_runs(), "site": write_site()}, indent=1) + "\n")
