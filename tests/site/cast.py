"""People and bots for the tests that run the site in their own process. Import Django only after it is set up."""

import csv
import io
import re
import time
from functools import cache
from html.parser import HTMLParser

import jsonschema
from hosts import PASSWORD, bot_zip

from arena.execution.runner import LocalRunner
from arena.limits import MB


class Inputs(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.values, self._within = {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("select", "textarea"):
            self._within = None if "disabled" in given else (tag, given["name"])
        elif tag == "option" and "selected" in given and self._within:
            self.values[self._within[1]] = given["value"]
        elif tag == "input" and "name" in given and "disabled" not in given:
            if given.get("type") != "checkbox":
                self.values.setdefault(given["name"], given.get("value") or "")
            elif "checked" in given:
                self.values.setdefault(given["name"], []).append(given.get("value", "on"))

    def handle_data(self, data):
        if self._within and self._within[0] == "textarea":
            self.values[self._within[1]], self._within = data.strip(), None


@cache
def openapi():
    from django.test import Client

    return Client().get("/api/openapi.json").json()


def operation_of(method, path):
    """As the OpenAPI file has it."""
    patterns = {re.sub(r"\{\w+}", "[^/]+", template): each for template, each in openapi()["paths"].items()}
    return next((each.get(method.lower()) for pattern, each in patterns.items() if re.fullmatch(pattern, path)), None)


def held_to_openapi(client):
    """Every answer that any test gets from the API must have a status and a shape that its description gives."""
    send = client.request

    def checked(**request):
        answer = send(**request)
        if operation := operation_of(request["REQUEST_METHOD"], request["PATH_INFO"]):
            content = operation["responses"][str(answer.status_code)].get("content")
            if content and (kind := answer["Content-Type"].partition(";")[0]) == "application/json":
                jsonschema.validate(answer.json(), content[kind]["schema"] | {"components": openapi()["components"]})
            elif content:
                assert kind in content
        return answer

    client.request = checked
    return client


class Person:
    """Signed in, and with a token. With no name, a stranger."""

    def __init__(self, name=None, is_organiser=False, **options):
        from django.test import Client

        from arena.site.accounts.credentials import new_token
        from arena.site.models import User

        self.browser, self.script = Client(**options), held_to_openapi(Client())
        self.get, self.post = self.browser.get, self.browser.post
        if name:
            self.user = User(username=name, is_organiser=is_organiser)
            self.user.set_password(PASSWORD)
            self.user.save()
            self.browser.force_login(self.user)
            self.token, secret = new_token(self.user, "test")
            self.script = held_to_openapi(Client(headers={"Authorization": f"Bearer {secret}"}))

    def api(self, method, path, body=None):
        return getattr(self.script, method)(f"/api/{path}", body, content_type="application/json")

    def open_form(self, path):
        """What a browser would send of the page's forms, left as they are."""
        return Inputs(self.get(path).text).values

    def start_team(self, name=None):
        from arena.site.models import Team

        answer = self.api("post", "competitions/cup/team", {"name": name or self.user.username})
        assert answer.status_code == 201, answer.json()
        self.team = Team.objects.get(members__user=self.user)
        return self

    def send(self, file):
        return self.script.post("/api/competitions/cup/uploads", {"file": file})

    def upload(self, *arguments, **files):
        from arena.site.models import Version

        answer = self.send(bot_zip(*arguments, **files))
        assert answer.status_code == 201, answer.json()
        return Version.objects.get(pk=answer.json()["id"])

    def active(self):
        return self.api("get", "competitions/cup/team").json()["active_id"]


def entrant(name):
    return Person(name).start_team()


def change(competition, **fields):
    type(competition).objects.filter(pk=competition.pk).update(**fields)
    competition.refresh_from_db()


def pass_unchecked(version):
    """For tests that are not about the check, which takes seconds."""
    from arena.site.competitions.teams import settle_active

    change(version, status="passed")
    settle_active(version.team)
    return version


def run_until(condition, replay_bytes=100 * MB, may_fail=False):
    """The real scheduler, with real workers and sandboxes."""
    from arena.site.models import Failure
    from arena.site.operations.scheduler import Scheduler

    deadline = time.monotonic() + 600
    with LocalRunner(1) as runner:
        scheduler = Scheduler(runner, "bubblewrap", replay_bytes)
        while not condition():
            assert time.monotonic() < deadline
            assert may_fail or not list(Failure.objects.values_list("text"))
            scheduler.step()


def is_checked():
    from arena.site.models import Version

    return not Version.objects.filter(status="queued").exists()


def start_final(organiser, versions, **more):
    form = {"action": "start", "finalists": [version.pk for version in versions], "deals_each": 80, **more}
    return organiser.post("/c/cup/manage/final/", form)


def sheet(organiser):
    text = organiser.get("/c/cup/manage/grading.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def preview(organiser, data):
    """The path of the page that shows what was read."""
    answer = organiser.post("/c/cup/manage/people/import/", {"file": io.BytesIO(data)})
    assert answer.status_code == 302, answer.text
    return answer.url


def invite(organiser, data, **corrections):
    page = preview(organiser, data)
    return organiser.post(page, organiser.open_form(page) | {"action": "import", **corrections}, follow=True)


def standings():
    return {row["name"]: row for row in Person().api("get", "competitions/cup/standings").json()["items"]}
