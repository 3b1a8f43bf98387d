"""How the files beside this were written. It runs only on that commit, and they must never be written again.

With a checkout of 08ccfbd in $RELEASE, as root:
PYTHONPATH=$RELEASE:$RELEASE/tests:$RELEASE/tests/site python write.py EMPTY_FOLDER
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
from unittest.mock import patch

from support import ROOT, folder_of, run_arena, wait_for

import arena
from arena.execution.capacity import Capacity

PUBLIC_VALUE = "Ticket 052"
# Quick bots would otherwise play a small run in one block, which leaves no moment at which to cut it.
IN_SHORT_BLOCKS = """
import runpy
from arena.execution.capacity import Capacity
Capacity.seconds = lambda *_, **__: 0.2
runpy.run_module("arena.cli", run_name="__main__")
"""
BOT = """
import json, sys, time

def bid(turn):
    time.sleep(0.002)
    calls, seed = turn["legalCalls"], int(turn["seed"])
    if settings["style"] == "clumsy" and seed % 100 == 7:
        return {"error": "dropped its cards"}
    if settings["style"] == "reckless":
        return {"call": calls[-1]}
    is_bold = "CALL_SOLO" in calls and seed % 100 < int(settings["solo"])
    note = {"note": "private note of " + settings["name"]} if is_bold else {}
    return {"call": "CALL_SOLO" if is_bold else "CALL_PASS"} | note

def play(turn):
    return {"card": turn["legalCards"][-1]}

for line in sys.stdin:
    ((name, request),) = json.loads(line).items()
    if name == "hello":
        settings = request["parameters"]
    move = {"bid": bid, "play": play}.get(name, lambda turn: {"trump": "SUIT_SPADES"})
    reply = {"answers": list(map(move, request["turns"]))} if "turns" in request else {"protocolVersion": 1}
    print(json.dumps({name: reply}), flush=True)
"""
TEAMS = {
    "north": {"solo": 2},
    "south": {"solo": 10},
    "east": {"solo": 5},
    "clumsy": {"style": "clumsy"},
    "reckless": {"style": "reckless"},
}


def bot_files(name, solo=10, style="plain"):
    """A bot whose every move depends only on its turn. A reckless one always bids as high as it can."""
    parameters = f'[parameters]\nname = "{name}"\nsolo = {solo}\nstyle = "{style}"\n'
    return {"bot.toml": f'run = "python -S bot.py"\nprotocol = "jsonl"\n{parameters}', "bot.py": BOT}


def facts_of(folder):
    export = run_arena("export", folder).stdout
    table = json.loads(run_arena("standings", folder, "--format=json").stdout)
    return {"export": hashlib.sha256(export.encode()).hexdigest()[:16], "lines": export.count("\n"), "table": table}


def has_deals(folder):
    if Path(folder, "run.json").exists():
        with closing(sqlite3.connect(folder / "results.sqlite", timeout=60)) as database:
            return database.execute("SELECT 1 FROM stretches").fetchall()
    return None


def has_trials(folder):
    return (folder / "trials.json").exists() and json.loads((folder / "trials.json").read_text())["trials"]


def write_whole_and_cut(name, command, has_begun):
    command += ("--seed=stored", "--jobs=1")
    run_arena(*command, f"--out=runs/{name}")
    with subprocess.Popen([sys.executable, "-P", "-c", IN_SHORT_BLOCKS, *command, f"--out=runs/cut-{name}"]) as cut:
        wait_for(lambda: has_begun(Path(f"runs/cut-{name}")))
        cut.kill()


def write_league():
    run_arena("league", "add", "runs/league", "mine", "rival", "mine@style=reckless", "--seed=stored")
    run_arena("league", "run", "runs/league", "--deals=192", "--jobs=1")
    run_arena("league", "add", "runs/league", folder_of(bot_files("mine", solo=3), "newer"), "--as=mine")
    run_arena("league", "retire", "runs/league", "mine")
    run_arena("league", "run", "runs/league", "--deals=192", "--jobs=1")


def write_runs():
    folder_of(bot_files("mine"), "mine")
    folder_of(bot_files("rival", solo=20), "rival")
    field = ("mine", "mine@style=clumsy", "mine@style=reckless", "steady@solo=4", *["rival"] * 6)
    write_whole_and_cut("run", ("round-robin", *field, "--matches=10", "--deals=24", "--variant=overtricks"), has_deals)
    comparison = ("compare", "mine@solo=9", "mine", "--against=rival", "--margin=0.1", "--deals=1200")
    write_whole_and_cut("comparison", comparison, has_deals)
    search = ("--parameter=solo=0..60", "--parameter=style=plain,reckless", "--trials=6", "--deals=48")
    write_whole_and_cut("tuning", ("tune", "mine", *search, "--against=rival", "--minutes=0.3"), has_trials)
    write_league()
    run_arena("match", "mine@solo=60", *["rival"] * 3, "--deals=96", "--seed=stored", "--jobs=1", "--out=runs/reviewed")
    review = run_arena("review", "runs/reviewed", "mine@solo=60", "--minutes=0.2", "--jobs=1", "--format=json")

    facts = {
        "runs": {name: facts_of(f"runs/{name}") for name in ("run", "comparison", "league", "reviewed")},
        "cut": {name: facts_of(shutil.copytree(f"runs/cut-{name}", name)) for name in ("run", "comparison")},
        "tunings": {
            name: json.loads(run_arena("standings", f"runs/{name}", "--format=json").stdout)
            for name in ("tuning", "cut-tuning")
        },
        "confirmation": facts_of("runs/tuning/confirmation"),
        "review": json.loads(review.stdout),
    }
    assert all(cut["lines"] < facts["runs"][name]["lines"] for name, cut in facts["cut"].items())
    assert not facts["tunings"]["cut-tuning"]["is_complete"]
    shutil.make_archive("runs", "zip", "runs")
    return facts


def write_site():
    from arena.site.folder import DataFolder
    from arena.site.operations.server import migrate

    folder = DataFolder(Path("site"))
    folder.create()
    folder.start_django()
    migrate(folder)
    from cast import Person, change, is_checked, run_until
    from django.conf import settings
    from django.db import connection
    from django.utils import timezone
    from hosts import zipped

    from arena.results.final import Draw
    from arena.site.accounts import credentials
    from arena.site.competitions import finals, teams
    from arena.site.models import Competition, Final, Leaderboard, Version
    from arena.site.operations.ladder import Ladder
    from arena.site.operations.leaderboard import refit
    from arena.site.submissions import uploads

    settings.ALLOWED_HOSTS = ["testserver"]
    # Short matches keep the files small.
    Ladder.shape = Ladder.shape._replace(boards=6)
    organiser, people = Person("organiser", is_organiser=True), {name: Person(name) for name in TEAMS}

    def competition_of(slug, **fields):
        deadline = timezone.now() + timedelta(days=1)
        competition = Competition.objects.create(
            name=slug, slug=slug, deadline=deadline, runtimes=["python"], provisional_boards=6, settled_boards=6
        )
        uploads.seat_the_house(competition)
        for name, person in people.items():
            competition.invitations.create(name=name, email=f"{name}@example.org", user=person.user)
            team = teams.start_team(person.user, competition, name)
            uploads.take_upload(person.user, team, zipped(bot_files(name, **TEAMS[name])))
        change(competition, **fields)
        run_until(is_checked)
        assert not Version.objects.filter(status=Version.FAILED).exists()
        return competition

    def plan_final(competition):
        """All five teams are finalists, and so is steady."""
        change(competition, deadline=timezone.now())
        finalists = finals.candidates(competition)
        assert len(finalists) == 6
        draw = Draw(source="The raffle", time=timezone.now() + timedelta(seconds=5))
        final = finals.fix_plan(competition, finalists, finals.forecast(competition, finalists, 480, 1), draw)
        wait_for(lambda: final.is_drawn)

    def finish(competition):
        run_until(Final.objects.filter(competition=competition).exclude(finished=None).exists)
        return final_facts(competition)

    def final_facts(competition):
        path = Path(f"{competition.slug}.zip")
        path.write_bytes(Person().get(f"/c/{competition.slug}/final.zip").getvalue())
        shutil.unpack_archive(path, competition.slug)
        answer = organiser.api("get", f"competitions/{competition.slug}/final").json()
        return facts_of(f"{competition.slug}/final") | {"api": answer}

    cup = competition_of("cup", is_open=False)
    run_until(lambda: not Version.objects.filter(team__competition=cup, boards=0).exists())
    plan_final(cup)
    finals.enter_public_value(cup, PUBLIC_VALUE)
    ended = {"cup": finish(cup)}
    shutil.copy("cup.zip", "final.zip")

    begun, waiting = competition_of("begun"), competition_of("waiting")
    plan_final(waiting)
    plan_final(begun)
    finals.enter_public_value(begun, PUBLIC_VALUE)
    with patch.object(Capacity, "seconds", return_value=0.2):
        run_until(Final.objects.filter(competition=begun, deals_played__gt=0).exists)
    assert begun.final.deals > Final.objects.get(competition=begun).deals_played
    # Otherwise a server would play on before a test could see what was stored.
    change(begun, is_paused=True)
    for competition in (cup, begun, waiting):
        refit(competition)
    assert not Leaderboard.objects.filter(is_stale=True).exists()

    pages = ("cup", "cup/standings", "cup/matches", "cup/final", "begun/final", "waiting/final")
    facts = {
        "public_value": PUBLIC_VALUE,
        "hashes": {final.competition.slug: [final.competition.hash, final.plan_hash] for final in Final.objects.all()},
        "tokens": {name: credentials.new_token(people[name].user, "stored")[1] for name in ("north", "south")},
        "api": {path: organiser.api("get", f"competitions/{path}").json() for path in pages},
    }
    connection.close()
    run_arena("backup", "--data=site", "backup.zip")
    shutil.make_archive("site", "zip", "site")

    # The archives are made, so the rest only records what this release would go on to do with them.
    change(begun, is_paused=False)
    finals.enter_public_value(waiting, PUBLIC_VALUE)
    ended |= {"begun": finish(begun), "waiting": finish(waiting)}
    teams.disqualify(cup.teams.get(name="north"), "copied")
    return facts | {"ended": ended, "cup_without_north": final_facts(cup)}


if __name__ == "__main__":
    assert Path(arena.__file__).is_relative_to(ROOT)
    assert subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).startswith("08ccfbd")
    os.chdir(sys.argv[1])
    os.environ["ARENA_CACHE"] = str(Path("cache").resolve())
    Path("facts.json").write_text(json.dumps(write_runs() | {"site": write_site()}, indent=1) + "\n")
