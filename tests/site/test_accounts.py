import re

import pytest
from cast import Person, entrant
from hosts import PASSWORD


def sign_up(visitor, name, door="/sign-up/", **options):
    return visitor.post(door, {"username": name, "password1": PASSWORD, "password2": PASSWORD}, **options)


def sign_in(name, password, **options):
    return Person().post("/sign-in/", {"username": name, "password": password}, **options).status_code


def test_the_organisers_link_works_once(site):
    from arena.site.accounts.credentials import new_ticket

    link, first = new_ticket(None), Person()
    sign_up(first, "first", link)

    assert first.get("/manage/").status_code == 200
    assert sign_up(Person(), "second", link).status_code == 404


def test_a_user_name_is_the_same_in_any_case(site):
    assert sign_up(Person(), " Zoë ").status_code == 302
    assert sign_up(Person(), "ZOË").status_code == 400
    assert sign_up(Person(), "ß" * 40).status_code == 400
    assert sign_in("zoË ", PASSWORD) == 302


def test_signing_in_does_not_lead_to_another_site(site):
    Person("ann")
    for target, expected in {"/c/cup/": "/c/cup/", "//example.org/": "/", "home": "/"}.items():
        assert Person().post(f"/sign-in/?next={target}", {"username": "ann", "password": PASSWORD}).url == expected


def test_guessing_is_throttled_in_the_browser_and_the_api_without_locking_the_owner_out(site):
    Person("ann")

    assert [sign_in("ann", "wrong") for _ in range(11)] == [401] * 10 + [429]
    assert sign_in("ANN", PASSWORD, headers={"X-Forwarded-For": "192.0.2.9"}) == 429
    assert Person().api("post", "tokens", {"username": "ann", "password": PASSWORD}).status_code == 429
    assert sign_in("ann", PASSWORD, REMOTE_ADDR="192.0.2.1") == 302


def test_signing_up_is_throttled(site):
    assert [sign_up(Person(), f"user{number}").status_code for number in range(31)] == [302] * 30 + [429]


def test_a_token_is_stored_hashed_and_can_be_revoked(site):
    from arena.site.models import Token

    visitor = Person("ann")
    made = visitor.api("post", "tokens", {"username": "ann", "password": PASSWORD}).json()
    signed = {"headers": {"Authorization": f"Bearer {made['token']}"}}

    assert made["token"][6:] not in str(list(Token.objects.values()))
    assert Person().get("/api/me", **signed).json()["username"] == "ann"
    visitor.post(f"/account/tokens/{made['id']}/revoke/")
    assert Person().get("/api/me", **signed).status_code == 401


def test_a_reset_needs_no_mail_and_ends_the_old_sessions_and_tokens(site):
    ann = entrant("ann")
    shown = Person("organiser", is_organiser=True).post(
        f"/manage/users/{ann.user.pk}/", {"action": "reset"}, follow=True
    )
    link = re.search(r"/welcome/[\w-]+/", shown.text)[0]
    Person().post(link, {"new_password1": "a new misère", "new_password2": "a new misère"})

    assert (sign_in("ann", PASSWORD), sign_in("ann", "a new misère")) == (401, 302)
    assert (ann.get("/account/").status_code, ann.api("get", "me").status_code) == (302, 401)
    assert Person().get(link).status_code == 404


def reset_link(organiser, person):
    shown = organiser.post(f"/manage/users/{person.user.pk}/", {"action": "reset"}, follow=True)
    return re.search(r"/welcome/[\w-]+/", shown.text)[0]


def change_password(person):
    typed = {"old_password": PASSWORD, "new_password1": "a new misère", "new_password2": "a new misère"}
    assert person.post("/account/", typed).status_code == 302


def change_it_on_the_server(person):
    person.user.set_password("a new misère")
    person.user.save()


def demote(person):
    Person("third", is_organiser=True).post(f"/manage/users/{person.user.pk}/", {"action": "demote"})


@pytest.mark.parametrize("event", [change_password, change_it_on_the_server, demote])
def test_a_new_password_or_a_lost_role_ends_the_tokens_and_the_links_made_by_them_or_for_them(organiser, event):
    other, ann = Person("other", is_organiser=True), Person("ann")
    by_them, for_them, unrelated = reset_link(organiser, other), reset_link(other, organiser), reset_link(other, ann)
    event(organiser)

    assert [Person().get(link).status_code for link in (by_them, for_them, unrelated)] == [404, 404, 200]
    assert [person.api("get", "me").status_code for person in (organiser, other)] == [401, 200]


@pytest.mark.parametrize("event", [change_password, demote])
def test_a_request_that_was_already_under_way_gets_no_token_or_link(organiser, event):
    from arena.site.accounts import credentials
    from arena.site.refusal import Refused

    event(organiser)

    with pytest.raises(Refused):
        credentials.new_token(organiser.user, "late")
    with pytest.raises(Refused):
        credentials.new_ticket(Person("ann").user, made_by=organiser.user)


def test_odd_input_is_refused_without_a_crash(site):
    ann = entrant("ann")

    assert ann.api("post", "tokens", {"username": "a\0", "password": "\ud800"}).status_code in (401, 422)
    assert Person("bob").api("post", "competitions/cup/team", {"name": "a\0"}).status_code == 400
    assert ann.get(f"/bots/{10**30}/").status_code == 404
    assert ann.get("/c/cup/?page=²").status_code == 200
    assert ann.api("get", f"competitions/cup/matches?page={10**30}").status_code in (200, 422)
    assert ann.post("/account/", {"old_password": "x" * 2_000_000}).status_code == 413


def test_a_right_password_never_counts_as_a_failure(site):
    ann = Person("ann")
    mistyped = {"old_password": PASSWORD, "new_password1": "a new misère", "new_password2": "another"}

    assert {ann.post("/account/", mistyped).status_code for _ in range(12)} == {400}
    assert {sign_in("ann", PASSWORD) for _ in range(12)} == {302}
    assert [ann.post("/account/", mistyped | {"old_password": "x"}).status_code for _ in range(11)][-1] == 429
