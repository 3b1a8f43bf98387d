"""A form acts for the account, and on the values, that its page showed, or else does nothing and says why."""

import re
from datetime import UTC, datetime

import pytest
from cast import Inputs, Person, change, entrant, invite, pass_unchecked, preview, sheet, start_final
from django.utils import timezone
from hosts import COMPETITION, PASSWORD, bot_zip

TEAM, CHANGE, SETTINGS = "/c/cup/team/", "/c/cup/team/change/", "/c/cup/manage/edit/"
NOON = datetime(2100, 1, 1, 12, 0, 30, tzinfo=UTC)


def forms_of(page):
    return re.findall(r'<form method="post".*?</form>', page, re.DOTALL)


def form_with(person, path, text):
    """What a browser would send of the one form on that page that has this text."""
    (form,) = (each for each in forms_of(person.get(path).text) if text in each)
    return Inputs(form).values


def test_every_form_names_its_account_and_is_refused_for_another(site, organiser):
    from arena.site.models import Failure

    ann, other = entrant("ann"), Person("other", is_organiser=True)
    organiser.start_team()
    change(pass_unchecked(ann.upload("# old")), benched="error")
    ann.upload("# queued")
    Failure.objects.create(text="The disk failed.")
    listed = site.invitations.create(name="Bob")
    pages = [TEAM, "/account/", "/manage/", "/manage/new/", f"/manage/teams/{ann.team.pk}/", f"/join/{listed.code}/"]
    pages += [f"/c/cup/manage/{each}" for each in ("", "edit/", "delete/", "final/", "people/", f"people/{listed.pk}/")]
    pages += [f"/manage/users/{ann.user.pk}/delete/", preview(organiser, b"name\nKim")]

    for path in pages:
        forms = forms_of(organiser.get(path).text)
        assert len(forms) > 1, path
        for form in forms:
            target = re.match(r'<form method="post"(?: action="(.*?)")?', form)[1] or path
            answer = other.post(target, Inputs(form).values)
            assert answer.status_code == 409, (path, target)
            assert "opened for organiser, and this browser is now signed in as other" in answer.text


def test_a_held_form_is_not_sent_for_whoever_signs_in_next(site):
    ann, bob = Person("ann", enforce_csrf_checks=True).start_team(), entrant("bob")
    form = form_with(ann, TEAM, "New code") | {"action": "renew"}
    del ann.browser.cookies["sessionid"]
    held = Inputs(ann.post(CHANGE, form).text).values
    signed_in = ann.post(CHANGE, held | {"sign-in-username": "bob", "sign-in-password": PASSWORD})
    outdated = ann.post(CHANGE, form, headers={"Origin": "http://testserver"})

    assert all("opened for ann" in answer.text for answer in (signed_in, outdated))
    assert site.teams.get(name="bob").join_code == bob.team.join_code


def test_an_invitation_that_asked_for_a_new_account_is_not_accepted_by_another(site):
    link = f"/join/{site.invitations.create(name='Ann').code}/"
    form = Person().open_form(link) | {"username": "ann", "password1": PASSWORD, "password2": PASSWORD}

    assert "before anyone had signed in" in Person("bob").post(link, form).text
    assert site.invitations.get().user is None


def test_a_teams_page_does_not_act_on_the_team_that_one_has_moved_to(site, organiser):
    ann, bob = entrant("ann"), entrant("bob")
    forms = {action: form_with(ann, TEAM, f'value="{action}"') | {"action": action} for action in ("renew", "leave")}
    upload = form_with(ann, TEAM, 'type="file"') | {"file": bot_zip()}
    organiser.post(f"/manage/teams/{bob.team.pk}/", {"action": "merge", "users": "ann"})
    answers = [ann.post("/c/cup/upload/", upload), *(ann.post(CHANGE, form) for form in forms.values())]

    assert all("Your team has changed" in answer.text for answer in answers)
    assert (bob.team.versions.count(), bob.team.members.count()) == (0, 2)


def test_a_form_that_is_not_done_again_says_so_once(site, organiser):
    pause = organiser.open_form("/c/cup/manage/") | {"action": "pause"}
    pages = [organiser.post("/c/cup/manage/change/", pause, follow=True).text for _ in range(2)]
    pages.append(organiser.get("/c/cup/manage/").text)

    assert ["done only the first time" in page for page in pages] == [False, True, False]


def test_an_import_removes_only_those_whom_it_listed(organiser):
    rows = [f"Student {number},{number}\n" for number in range(62)]
    invite(organiser, "".join(["name,id\n", *rows]).encode())
    second = "".join(["name,id\n", *rows[:2]]).encode()

    assert "Student 61" in organiser.get(preview(organiser, second)).text
    assert "60 removed" in invite(organiser, second, remove="on", **{"choice-3": "skip"}).text
    assert [row["id"] for row in sheet(organiser)] == ["0", "1"]


def test_cells_that_were_shown_in_another_alphabet_are_not_taken_for_corrections(organiser):
    page = preview(organiser, "name,id\nЮлия,1\n".encode("cp1251"))
    early = organiser.open_form(page) | {"encoding": "cp1251"}
    organiser.post(page, early | {"action": "1"})

    assert "alphabet have changed" in organiser.post(page, early | {"action": "import"}).text
    assert organiser.open_form(page)["name-2"] == "Юлия"


def test_a_page_that_has_saved_can_save_again_and_names_what_others_changed(site, organiser):
    change(site, deadline=NOON)
    page = organiser.open_form(SETTINGS)
    organiser.post(SETTINGS, page | {"team_size": 5, "deadline": "2100-02-02T12:00"})
    organiser.post(SETTINGS, organiser.open_form(SETTINGS) | {"name": "Shield"})
    answer = organiser.post(SETTINGS, page, follow=True)
    site.refresh_from_db()

    assert (site.team_size, site.deadline, site.name) == (3, NOON.replace(second=0), "Shield")
    assert "has been kept: &#34;Name&#34;." in answer.text


def test_a_time_that_is_left_alone_stays_the_same_moment(site, organiser):
    change(site, deadline=NOON, draw_time=NOON.replace(day=2), public_source="The raffle")
    page = organiser.open_form(SETTINGS)
    for zone, told in (("Asia/Tokyo", "21:00 JST"), ("Etc/GMT+12", "00:00 UTC-12")):
        answer = organiser.post(SETTINGS, page | {"time_zone": zone}, follow=True)
        site.refresh_from_db()
        assert (site.time_zone, site.deadline, site.draw_time) == (zone, NOON, NOON.replace(day=2))
        assert f"The deadline is 1 Jan 2100, {told}." in answer.text

    organiser.post(SETTINGS, page | {"time_zone": "Asia/Tokyo", "deadline": "2100-01-01T13:00"})
    site.refresh_from_db()
    assert site.deadline == datetime(2100, 1, 1, 4, tzinfo=UTC)


def test_a_deadline_in_an_hour_that_the_clocks_repeat_does_not_stop_other_settings(site, organiser):
    change(site, time_zone="Europe/London", deadline=(moment := datetime(2020, 10, 25, 1, 30, tzinfo=UTC)))
    organiser.post(SETTINGS, organiser.open_form(SETTINGS) | {"time_zone": "America/Los_Angeles"})
    change(site, time_zone="Europe/London")
    organiser.post(SETTINGS, organiser.open_form(SETTINGS) | {"name": "Shield"})
    site.refresh_from_db()

    assert (site.name, site.deadline, site.was_reopened) == ("Shield", moment, False)


@pytest.mark.parametrize(("label", "day"), [("UTC-12 (Anywhere on Earth)", 2), ("UTC+12", 1)])
def test_a_zone_is_offered_with_the_usual_sign(organiser, label, day):
    from arena.site.models import Competition

    zones = {text: zone for zone, text in re.findall(r'<option value="(.*?)".*?>(.*?)<', organiser.get(SETTINGS).text)}
    organiser.post("/manage/new/", COMPETITION | {"slug": "spring", "time_zone": zones[label]})

    assert "Etc/GMT-12" not in zones
    assert Competition.objects.get(slug="spring").deadline == datetime(2100, 1, day, tzinfo=UTC)


def test_a_time_is_not_read_in_a_zone_that_its_page_did_not_show(site, organiser):
    ann = entrant("ann")
    pass_unchecked(ann.upload())
    change(site, deadline=timezone.now())
    team, final = f"/manage/teams/{ann.team.pk}/", "/c/cup/manage/final/"
    extension = form_with(organiser, team, "extension") | {"action": "extend", "extension": "2100-01-01T12:00"}
    plan = organiser.open_form(final) | {"action": "start", "public_source": "Dice", "draw_time": "2100-01-01T12:00"}
    change(site, time_zone="Asia/Tokyo")

    assert organiser.post(team, extension).status_code == 409
    refused = organiser.post(final, plan)
    assert "have changed since you opened" in refused.text
    assert organiser.post(final, Inputs(refused.text).values | {"action": "start"}).status_code == 302


def test_a_public_value_is_not_entered_for_another_plan(site, organiser):
    version, page = pass_unchecked(entrant("ann").upload()), "/c/cup/manage/final/value/"
    change(site, deadline=timezone.now())
    start_final(organiser, [version], public_source="Dice", draw_time="2100-01-01T12:00")
    early = organiser.open_form(page) | {"public_value": "6"}
    organiser.post("/c/cup/manage/change/", {"action": "abandon"})
    start_final(organiser, [version], public_source="Cards", draw_time="2100-01-01T12:00")
    change(site.final, draw_time=timezone.now())

    assert "plan has changed" in organiser.post(page, early).text


def test_a_merge_shows_whom_it_moves_and_never_buries_a_disqualification(site, organiser):
    ann, bob, cat, dan = entrant("ann"), entrant("bob"), Person("cat"), entrant("dan")
    page = f"/manage/teams/{ann.team.pk}/"
    asked = organiser.post(page, form_with(organiser, page, "users") | {"action": "merge", "users": "bob"})
    cat.api("post", "competitions/cup/team/join", {"code": bob.team.join_code})
    asked_again = organiser.post(page, Inputs(asked.text).values | {"action": "merge"})

    assert ("bob, cat, whose team" in asked_again.text, ann.team.members.count()) == (True, 1)
    change(dan.team, disqualified="Copied")
    for into, name in ((ann, "dan"), (dan, "ann")):
        assert (
            "Reinstate it" in organiser.post(f"/manage/teams/{into.team.pk}/", {"action": "merge", "users": name}).text
        )
    organiser.post(page, Inputs(asked_again.text).values | {"action": "merge"})
    assert ann.team.members.count() == 3


def test_nothing_is_deleted_that_was_not_shown(site, organiser):
    from arena.site.models import Failure

    ann, bob, listed = entrant("ann"), Person("bob"), site.invitations.create(name="Bob")
    bob.api("post", "competitions/cup/team/join", {"code": ann.team.join_code})
    Failure.objects.create(text="Shown")
    typed = {
        "/c/cup/manage/delete/": {"name": "cup", "accounts": "on"},
        f"/manage/users/{ann.user.pk}/delete/": {"name": "ann"},
    }
    forms = {path: organiser.open_form(path) | more for path, more in typed.items()}
    person = f"/c/cup/manage/people/{listed.pk}/"
    forms[person] = form_with(organiser, person, 'value="remove"') | {"action": "remove"}
    clear = form_with(organiser, "/manage/", "Clear")

    bob.api("delete", "competitions/cup/team")
    Person("cat").post(f"/join/{listed.code}/")
    Failure.objects.create(text="Not shown")
    organiser.post("/manage/failures/clear/", clear)

    assert [organiser.post(path, form).status_code for path, form in forms.items()] == [409] * 3
    assert Failure.objects.get().text == "Not shown"
    for path in reversed(typed):
        assert organiser.post(path, organiser.open_form(path) | typed[path]).status_code == 302
