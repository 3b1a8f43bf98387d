import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from cast import Person, change, entrant, pass_unchecked, run_until
from hosts import QUIET
from support import error_of, run_arena

from arena.tournament.final import final_seed


def start(organiser, versions, **more):
    form = {"action": "start", "finalists": [version.pk for version in versions], "deals_each": 80, **more}
    return organiser.post("/c/cup/manage/final/", form)


def test_a_final_waits_until_the_entries_are_frozen_and_for_its_public_value(site):
    from django.utils import timezone

    organiser, ann = Person("organiser", is_organiser=True), entrant("ann")
    version, queued = pass_unchecked(ann.upload()), ann.upload("")
    assert "deadline has not passed" in start(organiser, [version]).text
    change(site, deadline=timezone.now(), public_source="The raffle")
    change(ann.team, extension=timezone.now() + timedelta(hours=1))
    assert "extension has not ended" in start(organiser, [version]).text
    change(ann.team, extension=None)
    assert "still being checked" in start(organiser, [version]).text
    organiser.post(f"/manage/queue/{queued.pk}/reject/")
    assert "public value must be given" in start(organiser, [version]).text
    assert start(organiser, [version], public_value="52").status_code == 302

    for path in ("/c/cup/final/", "/api/competitions/cup/final", "/api/competitions/cup", "/c/cup/manage/edit/"):
        assert site.secret not in organiser.get(path).text
    assert Person().get("/c/cup/final.zip").status_code == 404
    organiser.post("/c/cup/manage/change/", {"action": "abandon"})
    assert "abandoned 1 final" in Person().get("/c/cup/final/").text


def test_the_seed_depends_on_the_secret_every_entry_and_the_public_value():
    parts = [("a", "bc", "d"), ("x", "bc", "d"), ("a", "bx", "d"), ("a", "b", "d"), ("a", "bc", "x"), ("a", "bc", "")]

    assert len({final_seed(*each) for each in parts}) == len(parts)
    assert final_seed("a", "bc", "d") == final_seed("a", "cb", "d")


def edited(name, change):
    shutil.rmtree("copy", ignore_errors=True)
    shutil.copytree("final", "copy")
    content = json.loads(Path("copy", name).read_text())
    change(content)
    Path("copy", name).write_text(json.dumps(content))
    return error_of("verify", "copy", status=1)


@pytest.mark.slow
def test_a_final_verifies_and_any_tampering_is_named(site, bubblewrap):
    from django.utils import timezone

    from arena.site.models import Final

    versions = [pass_unchecked(entrant(name).upload(f"{QUIET}# {name}")) for name in ("ann", "bob")]
    change(site, deadline=timezone.now())
    start(Person("organiser", is_organiser=True), versions)
    run_until(Final.objects.exclude(finished=None).exists)
    Path("final.zip").write_bytes(Person().get("/c/cup/final.zip").getvalue())
    shutil.unpack_archive("final.zip")
    published = Person().api("get", "competitions/cup/final").json()

    assert published["secret"] == site.secret
    assert {row["name"]: row["deals"] for row in published["standings"]} == dict.fromkeys(
        ["ann", "bob", "steady", "steady-2"], 96
    )
    assert Person().get(f"/c/cup/final/report/{'x' * 300}").status_code == 404
    assert "damaged" in edited("run.json", lambda plan: plan.update(matches=[[0, 1, 2, 9]]))
    assert "not in the schedule" in edited("run.json", lambda plan: plan.update(boards_per_match=1))
    assert "Verified 96 deals" in run_arena("verify", "final.zip", "--hash", site.hash.upper()).stdout
    assert "not the one given" in error_of("verify", "final.zip", "--hash", "0" * 64, status=1)
    assert "does not have the hash" in edited("final.json", lambda final: final.update(secret="another"))
    assert "seed does not follow" in edited("final.json", lambda final: final.update(public_value="another"))
    assert "seed does not follow" in edited("run.json", lambda plan: plan["entries"][0].update(digest="0"))
    assert "published table" in edited("final.json", lambda final: final["standings"].reverse())
    assert "published table" in edited("final.json", lambda final: final["standings"][0].update(rating=999.0))
    with closing(sqlite3.connect("final/results.sqlite")) as database:
        assert database.execute("SELECT * FROM conduct").fetchall() == []


@pytest.mark.slow
def test_a_finalist_that_no_longer_builds_is_fined_and_the_final_ends(site, bubblewrap, monkeypatch):
    from django.utils import timezone

    from arena.site.models import Final

    monkeypatch.setattr("arena.site.running.steward._RETRY_SECONDS", 0)
    version = pass_unchecked(entrant("ann").upload(QUIET, 'build = "false"'))
    change(site, deadline=timezone.now())
    start(Person("organiser", is_organiser=True), [version])
    run_until(Final.objects.exclude(finished=None).exists, may_fail=True)

    assert [row["name"] for row in Final.objects.get().standings if row["faults"]] == ["ann"]
