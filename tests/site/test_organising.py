import csv
import io
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cast import Person, change, entrant, pass_unchecked, standings
from hosts import COMPETITION, PASSWORD, bot_zip

from arena.execution.settings import read_settings

CLASS = "Name,Email,ID\nZoë Adams,zoe@example.org,007\n=Bob,bob@example.org,8\n"


def sheet(organiser):
    text = organiser.get("/c/cup/manage/grading.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def invite(organiser, data):
    return organiser.post("/c/cup/manage/change/", {"action": "invite", "file": io.BytesIO(data)})


def test_a_competitions_settings_become_its_rules_file(organiser):
    from arena.site.models import Competition

    typed = {"slug": "spring", "variants": ["goulash"], "value_solo": 2, "decision_ms": 20, "packages": "NumPy==2.2.6"}
    typed |= {"deadline": "2100-07-01T12:00", "time_zone": "Europe/London"}
    assert organiser.post("/manage/new/", COMPETITION | typed).status_code == 302
    Path("rules.toml").write_bytes(Person().get("/c/spring/rules.toml").content)
    rules, limits, packages = read_settings(Path("rules.toml"), (), {}, {})

    assert (repr(rules), limits.decision_ms, packages) == ("Rules(['goulash'], {'solo': 2})", 20, ("numpy==2.2.6",))
    assert Competition.objects.get(slug="spring").deadline == datetime(2100, 7, 1, 11, tzinfo=UTC)
    assert 'value="2100-07-01T12:00"' in organiser.get("/c/spring/manage/edit/").text


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"packages": "numpy"}, "exact version"),
        ({"packages": "--index-url==1"}, "exact version"),
        ({"deadline": "2030-03-31T01:30", "time_zone": "Europe/London"}, "may not exist"),
        ({"public_source": "The raffle"}, "Say when"),
        ({"public_source": "The raffle", "draw_time": "2100-01-01T11:00"}, "after the deadline"),
        ({"slug": "cup"}, "already exists"),
    ],
)
def test_a_mistake_in_the_settings_is_named(organiser, typed, message):
    answer = organiser.post("/manage/new/", COMPETITION | {"slug": "spring"} | typed)

    assert answer.status_code == 400
    assert message in answer.text


def test_teams_form_by_code_up_to_their_size(site):
    change(site, team_size=2)
    ann = entrant("ann")

    def join(name, code):
        return Person(name).api("post", "competitions/cup/team/join", {"code": code}).status_code

    assert [join("bob", "guess"), join("cat", f" {ann.team.join_code.upper()} "), join("dan", ann.team.join_code)] == [
        404, 200, 409,
    ]  # fmt: skip
    for number, name in enumerate(["ANN", "Steady", "a/b"]):
        assert Person(f"user{number}").api("post", "competitions/cup/team", {"name": name}).status_code in (400, 409)
    ann.upload()
    assert ann.api("delete", "competitions/cup/team").status_code == 403


@pytest.mark.parametrize(
    "text",
    [
        CLASS,
        "\ufeff" + CLASS.replace("\n", "\r\n").replace(",", ";"),
        "Period 3\n\n" + CLASS.replace(",", "\t").replace("Email", " E-mail ") + "\t\t\n",
        'Student ID, First name, Last name, EMAIL\n007, "Zoë", Adams, ZOE@example.org\n8,=Bob,,bob@example.org',
    ],
    ids=["clean", "excel", "titled", "split names"],
)
def test_a_class_list_as_people_save_it(organiser, text):
    invite(organiser, text.encode())
    invite(organiser, CLASS.encode())

    assert [(row["name"], row["email"], row["id"]) for row in sheet(organiser)] == [
        ("Zoë Adams", "zoe@example.org", "007"),
        ("'=Bob", "bob@example.org", "8"),
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLASS.encode("cp1252"), "CSV UTF-8"),
        (b"Ann,ann@example.org", "line of headings"),
        (f"{CLASS}Cat,cat@example.org,8".encode(), "Line 4 repeats 8"),
        (f"{CLASS}Dale, Dan,dan@example.org,9".encode(), "Line 4 has more cells"),
    ],
    ids=["encoding", "headings", "repeat", "comma"],
)
def test_a_class_list_that_is_unclear_adds_nobody(organiser, data, message):
    assert message in invite(organiser, data).text
    assert sheet(organiser) == []


def test_only_the_invited_enter_a_closed_competition(site, organiser):
    change(site, is_open=False)
    invite(organiser, CLASS.encode())
    link, zoe = sheet(organiser)[0]["invitation"], Person()
    zoe.post(link, {"username": "zoe", "password1": PASSWORD, "password2": PASSWORD})
    zoe.post("/c/cup/team/change/", {"action": "start", "name": "Aces"})
    outsider = Person("outsider")

    assert outsider.post(link).status_code == 400
    assert outsider.api("post", "competitions/cup/team", {"name": "Gate crashers"}).status_code == 403
    assert [(row["username"], row["team"]) for row in sheet(organiser)] == [("zoe", "Aces"), ("", "")]


def test_merging_disqualifying_and_the_sources(site, organiser):
    from arena.site.operations.leaderboard import refit

    ann, bob, cat = entrant("ann"), entrant("bob"), entrant("cat")
    versions = [pass_unchecked(person.upload(f"# {person.user}")) for person in (ann, bob, cat)]
    organiser.post(f"/manage/teams/{ann.team.pk}/", {"action": "merge", "users": "Bob"})
    assert organiser.post(f"/manage/teams/{cat.team.pk}/", {"action": "disqualify"}).status_code == 400
    organiser.post(f"/manage/teams/{cat.team.pk}/", {"action": "disqualify", "reason": "Copied"})
    refit(site)

    assert set(standings()) == {"steady", "ann"}
    assert bob.active() == versions[0].pk
    assert ann.get(f"/bots/{versions[1].pk}/source.zip").status_code == 200
    assert "disqualified: Copied" in cat.send(bot_zip()).json()["detail"]
    assert [(row["team"], row["disqualified"]) for row in sheet(organiser)] == [("ann", "")] * 2 + [("cat", "Copied")]
    with zipfile.ZipFile(io.BytesIO(organiser.get("/c/cup/manage/sources.zip").getvalue())) as sources:
        assert sorted(sources.namelist()) == ["cup/ann v1.zip", "cup/cat v1.zip"]
        assert zipfile.ZipFile(sources.open("cup/ann v1.zip")).read("bot.py") == b"# ann"
