"""A form that has been open for a while never undoes a later change, and never drops a value in silence."""

from cast import Inputs, change, entrant, pass_unchecked, start_final
from django.utils import timezone

SETTINGS = "/c/cup/manage/edit/"


def press(organiser, action):
    organiser.post("/c/cup/manage/change/", {"action": action})


def test_only_what_was_changed_in_the_form_is_saved(site, organiser):
    change(site, description="Two\r\nlines", time_zone="Asia/Kolkata", packages=["numpy==2.2.6"], values={"solo": 2})
    early = organiser.open_form(SETTINGS)
    organiser.post(SETTINGS, organiser.open_form(SETTINGS) | {"decision_ms": 20, "description": "Later"})
    press(organiser, "close")
    press(organiser, "pause")
    site.refresh_from_db()
    closed_at = site.deadline

    assert organiser.post(SETTINGS, early | {"name": "New"}).status_code == 302
    site.refresh_from_db()
    assert (site.name, site.description, site.limits["decision_ms"]) == ("New", "Later", 20)
    assert (site.deadline, site.is_paused, site.was_reopened) == (closed_at, True, False)
    assert (site.packages, site.values) == (["numpy==2.2.6"], {"solo": 2})


def test_a_setting_that_both_changed_is_saved_only_once_that_is_known(site, organiser):
    early = organiser.open_form(SETTINGS)
    press(organiser, "close")
    refused = organiser.post(SETTINGS, early | {"deadline": "2100-01-01T12:00"})
    site.refresh_from_db()

    assert "Since you opened this form" in refused.text
    assert site.has_closed
    organiser.post(SETTINGS, Inputs(refused.text).values)
    site.refresh_from_db()
    assert site.deadline.year == 2100


def test_a_setting_that_has_been_fixed_meanwhile_is_refused_with_the_reason(site, organiser):
    early = organiser.open_form(SETTINGS) | {"name": "New"}
    entrant("ann").upload()
    press(organiser, "close")
    draw = {"public_source": "The raffle", "draw_time": "2100-01-01T12:00"}

    assert "fixed by the first upload" in organiser.post(SETTINGS, early | {"variants": ["goulash"]}).text
    assert "fixed by the deadline" in organiser.post(SETTINGS, early | draw).text
    site.refresh_from_db()
    assert (site.name, site.variants, site.public_source) == ("Cup", [], "")

    organiser.post(SETTINGS, organiser.open_form(SETTINGS) | {"deadline": "2099-01-01T12:00"})
    assert "fixed by the deadline" in organiser.post(SETTINGS, early | draw).text


def test_an_old_page_cannot_undo_an_extension_a_disqualification_or_a_final(site, organiser):
    ann = entrant("ann")
    version, page = pass_unchecked(ann.upload()), f"/manage/teams/{ann.team.pk}/"
    early = organiser.open_form(page)
    assert organiser.post(page, early | {"action": "extend", "extension": "2099-01-01T12:00"}).status_code == 302
    assert organiser.post(page, early | {"action": "extend"}).status_code == 409
    assert organiser.post(page, organiser.open_form(page) | {"action": "extend", "extension": ""}).status_code == 302

    change(ann.team, disqualified="Copied, again")
    assert organiser.post(page, {"action": "reinstate", "shown": "Copied"}).status_code == 409
    assert organiser.post(page, {"action": "reinstate", "shown": "Copied, again"}).status_code == 302

    change(site, deadline=timezone.now())
    start_final(organiser, [version])
    abandoning = organiser.open_form("/c/cup/manage/") | {"action": "abandon"}
    assert organiser.post("/c/cup/manage/change/", abandoning).status_code == 302
    start_final(organiser, [version])
    assert organiser.post("/c/cup/manage/change/", abandoning | {"csrfmiddlewaretoken": "another"}).status_code == 409
    organiser.post("/c/cup/manage/change/", abandoning)
    site.refresh_from_db()
    assert (site.has_final, site.finals_abandoned) == (True, 1)
