"""Every page and endpoint, as a stranger, another entrant, the owner and an organiser."""

from datetime import timedelta
from pathlib import Path

import pytest
from cast import Person, change, entrant, pass_unchecked, run_until
from hosts import QUIET, bot_zip

from arena.results.final import unzipped
from arena.results.store import Results

NAME = "<b onclick=x>'\"&amp;"
TALKATIVE = f"""
from arena.sdk import *
class Talkative(Bot):
    bids = 0
    def start(self, game):
        print("private output <script>alert(1)<" + "/script>")
    def bid(self, turn):
        turn.note = "<script>private note</script>"
        self.bids += 1
        return "pass" if self.bids > 1 else int("private traceback")
serve(Talkative())
# private code {len(QUIET)}
"""
PRIVATE = ("output", "traceback", "code", "verdict", "build", "note")
ANYONE = {"stranger", "rival", "owner", "organiser"}
SIGNED_IN = ANYONE - {"stranger"}
IN_A_TEAM = {"rival", "owner"}
INSIDERS = {"owner", "organiser"}
OWNER, ORGANISER = {"owner"}, {"organiser"}

# Who gets past the door. The ids are those of the owner's things.
OPEN_TO = {
    **dict.fromkeys(
        [
            "GET /", "GET /rules/", "GET /kits/python.zip", "GET /sign-up/", "GET /sign-in/", "POST /sign-out/",
            "GET {ticket}", "GET /join/{code}/", "GET /bots/{version}/", "GET /matches/{match}/",
            "GET /matches/{match}/boards/0/", "GET /c/cup/", "GET /c/cup/table/", "GET /c/cup/standings.csv",
            "GET /c/cup/rules/", "GET /c/cup/rules.toml", "GET /c/cup/start/", "GET /c/cup/matches/",
            "GET /c/cup/final/", "GET /c/cup/final/plan.json", "GET /matches/{match}/boards/0.json",
            "GET /c/cup/final/report/replays/0.js", "GET /c/cup/play/", "POST /c/cup/play/turn/",
            "GET /c/cup/final.csv", "GET /c/cup/final.zip", "GET /c/cup/final/report/index.html", "GET /api/docs",
            "GET /api/openapi.json", "POST /api/tokens", "GET /api/competitions", "GET /api/competitions/cup",
            "GET /api/competitions/cup/rules", "GET /api/competitions/cup/standings", "GET /api/competitions/cup/final",
            "GET /api/competitions/cup/matches", "GET /api/versions/{version}", "GET /api/matches/{match}",
            "GET /api/matches/{match}/boards/0",
        ],
        ANYONE,
    ),
    **dict.fromkeys(
        [
            "GET /account/", "POST /account/tokens/", "GET /c/cup/team/", "POST /c/cup/team/change/", "GET /api/tokens",
            "GET /api/me", "POST /api/competitions/cup/team", "POST /api/competitions/cup/team/join",
        ],
        SIGNED_IN,
    ),
    **dict.fromkeys(
        [
            "GET /api/competitions/cup/team", "GET /api/competitions/cup/team/versions", "POST /c/open/upload/",
            "POST /api/competitions/open/uploads", "DELETE /api/competitions/open/team",
        ],
        IN_A_TEAM,
    ),
    **dict.fromkeys(
        [
            "GET /bots/{failed}/", "GET /bots/{version}/source.zip", "GET /matches/{match}/logs/{place}/",
            "GET /c/cup/final/logs/{version}/", "GET /api/versions/{failed}", "GET /api/versions/{version}/check",
            "GET /api/versions/{version}/source", "GET /c/cup/final/notes/{version}/",
            "GET /api/matches/{match}/logs/{place}",
        ],
        INSIDERS,
    ),
    **dict.fromkeys(
        [
            "POST /bots/{spare}/activate/", "POST /api/versions/{spare}/activate",
            "POST /account/tokens/{token}/revoke/", "DELETE /api/tokens/{token}",
        ],
        OWNER,
    ),
    **dict.fromkeys(
        [
            "GET /manage/", "GET /manage/new/", "POST /manage/new/", "POST /manage/failures/clear/",
            "POST /manage/queue/{failed}/reject/",
            "POST /manage/users/{user}/", "GET /manage/teams/{team}/", "POST /manage/teams/{team}/",
            "GET /c/cup/manage/", "POST /c/cup/manage/change/", "GET /c/cup/manage/edit/", "POST /c/cup/manage/edit/",
            "GET /c/open/manage/final/", "POST /c/open/manage/final/",
            "GET /c/cup/manage/final/value/", "POST /c/cup/manage/final/value/",
            "GET /c/cup/manage/grading.csv", "GET /c/cup/manage/sources.zip",
        ],
        ORGANISER,
    ),
    "GET /api/": set(),
}  # fmt: skip


@pytest.fixture
def world(site, bubblewrap):
    """A competition that has been played to its end, and one that is still open."""
    from django.utils import timezone

    from arena.site.accounts import credentials
    from arena.site.competitions import finals, teams
    from arena.site.models import Competition, Final, Place
    from arena.site.submissions import uploads

    people = {"stranger": Person(), "rival": entrant("rival"), "organiser": Person("organiser", is_organiser=True)}
    people["owner"] = owner = Person("owner").start_team(NAME)
    version, failed = pass_unchecked(owner.upload(TALKATIVE)), owner.upload("")
    change(version, verdict="private verdict", log="<script>private build log</script>")
    change(failed, status="failed", verdict="private verdict")
    run_until(lambda: Place.objects.filter(version=version).exists())
    change(site, deadline=timezone.now())
    finals.fix_plan(site, [version], finals.forecast(site, [version], 80, 1), None)
    run_until(Final.objects.exclude(finished=None).exists)

    other = Competition.objects.create(slug="open", deadline=timezone.now() + timedelta(days=1), runtimes=["python"])
    uploads.seat_the_house(other)
    teams.start_team(people["rival"].user, other, "rival")
    spare = pass_unchecked(uploads.take_upload(owner.user, teams.start_team(owner.user, other, "owner"), bot_zip()))
    place = Place.objects.filter(version=version).first()
    ids = {"version": version.pk, "failed": failed.pk, "spare": spare.pk, "match": place.match_id, "place": place.index}
    ids |= {"team": owner.team.pk, "user": owner.user.pk, "token": credentials.new_token(owner.user, NAME)[0].pk}
    ids |= {"ticket": credentials.new_ticket(None), "code": site.invitations.create(name=NAME).code}
    return people, ids


def routes(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


@pytest.mark.slow
@pytest.mark.database
def test_each_door_opens_to_the_right_people_and_shows_only_text(world):
    from django.db import transaction
    from django.test import Client
    from django.urls import get_resolver, resolve

    people, ids = world
    log = people["owner"].get("/matches/{match}/logs/{place}/".format(**ids))
    assert log["Content-Type"].startswith("text/plain")
    assert b"private output <script>" in log.content
    assert b"private traceback" in log.content

    for role in INSIDERS:
        for path in (
            "/matches/{match}/boards/0.json",
            "/c/cup/final/report/replays/0.js",
            "/c/cup/final/notes/{version}/",
        ):
            assert b"private note" in people[role].get(path.format(**ids)).getvalue(), (role, path)
        assert "private note" in people[role].api("get", "matches/{match}/boards/0".format(**ids)).text
    Path("final.zip").write_bytes(people["rival"].get("/c/cup/final.zip").getvalue())
    with unzipped(Path("final.zip")) as folder, Results(folder) as results:
        assert not any(deal.notes for board in results.boards() for deal in board.deals)

    tried, admitted = set(), {}
    for door in sorted(OPEN_TO, key=lambda door: "sign-out" in door):
        method, path = door.format(**ids).split()
        tried.add(resolve(path).route)
        admitted[door] = set()
        for role, person in people.items():
            client = person.script if path.startswith("/api/") else person.browser
            with transaction.atomic():
                answer = client.generic(method, path)
                transaction.set_rollback(True)
            is_sent_to_sign_in = answer.status_code == 302 and answer.url.startswith("/sign-in/")
            # The one refusal that is not about who is asking.
            is_kept_in = b"cannot be left" in getattr(answer, "content", b"")
            if is_kept_in or not (answer.status_code in (401, 403, 404) or is_sent_to_sign_in):
                admitted[door].add(role)
                assert method != "GET" or answer.status_code == 200, (door, role)
            body = b"".join(answer.streaming_content) if answer.streaming else answer.content
            if role in ("stranger", "rival"):
                assert not any(f"private {thing}".encode() in body for thing in PRIVATE), door
            assert "default-src 'self'" in answer["Content-Security-Policy"]
            assert answer["X-Content-Type-Options"] == "nosniff"
            if "html" in answer.get("Content-Type", ""):
                assert b"<b onclick" not in body and b"<script>" not in body, door

    assert admitted == OPEN_TO
    assert tried == set(routes(get_resolver().url_patterns))

    forger = Client(enforce_csrf_checks=True)
    forger.force_login(people["organiser"].user)
    for door in OPEN_TO:
        path = door.format(**ids).split()[1]
        # A cookie is no good to the API, and a page needs its token.
        expected = (401, 403, 404, 405, 422) if path.startswith("/api/") else (403,)
        if path not in ("/api/docs", "/api/openapi.json", "/api/tokens"):
            assert forger.post(path).status_code in expected, door
