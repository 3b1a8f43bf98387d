"""A finished final's marks survive any later change of teams. Only an organiser's ruling costs a place."""

import io
import zipfile

import pytest
from cast import Person, change, entrant, pass_unchecked, sheet, start_final
from django.utils import timezone
from test_final_in_stages import play_final, published

NAMES = ("ann", "bob", "cat", "dan", "eve")


@pytest.fixture
def people(site, organiser):
    """Five teams in a class's final. Ann's has a second member on the list, and Bob's one who is not on it."""
    people = {name: entrant(name) for name in NAMES}
    for name, team in (("amy", "ann"), ("ben", "bob")):
        people[name] = Person(name)
        people[name].api("post", "competitions/cup/team/join", {"code": people[team].team.join_code})
    versions = [pass_unchecked(people[name].upload(f"# {name}")) for name in NAMES]
    for name in (*NAMES, "amy"):
        site.invitations.create(name=name, user=people[name].user)
    change(site, deadline=timezone.now(), is_open=False)
    start_final(organiser, versions)
    play_final(lambda stage, table: "bob" if "bob" in table else "ann")
    return people


def marks(organiser):
    columns = ("version", "hash", "final_rank", "final_rating", "final_low", "final_high", "final_deals")
    return {row["username"]: {key: row[key] for key in columns} for row in sheet(organiser) if row["username"]}


def remove(organiser, team, name):
    assert organiser.post(f"/manage/teams/{team.pk}/", {"action": "remove", "member": name}).status_code == 302


def delete(organiser, person):
    assert organiser.post(f"/manage/users/{person.user.pk}/delete/", {"name": person.user.username}).status_code == 302


def test_marks_survive_every_change_of_teams(site, organiser, people):
    from arena.site.competitions.teams import merge
    from arena.site.models import Competition

    before, table, cat = marks(organiser), published()["standings"], people["cat"]
    assert len(before) == 7
    assert all(row["final_rank"] for row in before.values())

    def check():
        assert (marks(organiser), published()["standings"]) == (before, table)

    for team, name in (("ann", "amy"), ("bob", "bob")):
        remove(organiser, people[team].team, name)
        check()
    change(cat.team, active=cat.team.versions.create(number=2, digest="0" * 64, size=0, status="passed"))
    check()
    assert "Your notes" in cat.get("/c/cup/final/").text
    merge(cat.team, [people["dan"].user])
    check()
    with zipfile.ZipFile(io.BytesIO(organiser.get("/c/cup/manage/sources.zip").getvalue())) as sources:
        assert sorted(sources.namelist()) == [f"cup/{name} v1.zip" for name in NAMES]
    # Ann leaves her team empty, Bob was the only one of his on the list, and Eve was alone.
    for name in ("ann", "bob", "eve"):
        delete(organiser, people[name])
        del before[name]
        check()

    remove(organiser, cat.team, "dan")
    site.invitations.filter(name="dan").delete()
    other = Competition.objects.create(name="Other", slug="other", deadline=timezone.now())
    other.invitations.create(user=people["dan"].user)
    organiser.post("/c/other/manage/delete/", {"name": "other", "accounts": "on"})
    assert marks(organiser)["dan"] == before["dan"] | {"final_rank": ""}


def test_a_ruling_costs_the_place_but_no_rating_and_can_be_undone(site, organiser, people):
    before, cat = marks(organiser), f"/manage/teams/{people['cat'].team.pk}/"
    delete(organiser, people["amy"])
    del before["amy"]
    organiser.post(cat, {"action": "disqualify", "reason": "Copied"})
    organiser.post(f"/c/cup/manage/people/{site.invitations.get(name='ann').pk}/", {"action": "remove"})
    ruled = marks(organiser)

    assert {name for name, row in ruled.items() if not row["final_rank"]} == {"ann", "cat"}
    assert {name: row | {"final_rank": before[name]["final_rank"]} for name, row in ruled.items()} == before
    organiser.post(cat, {"action": "reinstate"})
    people["ann"].post(f"/join/{site.invitations.create(name='ann').code}/")
    assert marks(organiser) == before


def test_a_plan_that_is_withdrawn_records_nobody(site, organiser):
    ann, amy = entrant("ann"), Person("amy")
    amy.api("post", "competitions/cup/team/join", {"code": ann.team.join_code})
    version = pass_unchecked(ann.upload())
    change(site, deadline=timezone.now())
    start_final(organiser, [version])
    organiser.post("/c/cup/manage/change/", {"action": "abandon"})
    remove(organiser, ann.team, "amy")
    start_final(organiser, [version])

    assert list(marks(organiser)) == ["ann"]
