"""Forms in a real browser that has several tabs, and whose back/forward cache is on."""

import shutil
from contextlib import suppress

import pytest
from cast import entrant, pass_unchecked
from django.test import override_settings
from django.test.testcases import LiveServerThread
from hosts import PASSWORD, bot_zip
from support import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def caching_browser(browser):
    """Playwright turns the cache off unless it is told not to."""
    launched = browser.browser_type.launch(
        executable_path=shutil.which("chromium"),
        args=["--disable-gpu", "--disable-quic"],
        ignore_default_args=["--disable-back-forward-cache"],
    )
    yield launched
    launched.close()


@pytest.fixture
def window(site, caching_browser):
    server = LiveServerThread("127.0.0.1", lambda handler: handler)
    with override_settings(ALLOWED_HOSTS=["127.0.0.1", "testserver"]):
        server.start()
        server.is_ready.wait()
        context = caching_browser.new_context(base_url=f"http://127.0.0.1:{server.port}")
        context.set_default_timeout(120_000)
        context.add_init_script("addEventListener('pageshow', (event) => (window.wasCached = event.persisted))")
        yield context
        context.close()
        server.terminate()


def tab_of(window, name, path):
    tab = window.new_page()
    tab.goto(f"/sign-in/?next={path}")
    tab.get_by_label("Username").fill(name)
    tab.get_by_label("Password").fill(PASSWORD)
    press(tab, "Sign in")
    return tab


def press(tab, label):
    """Press a button, and wait for the page that follows.

    Playwright loses track of a page that came from the cache, so this and `back` ask Chromium directly.
    """
    run(tab, f"[...document.querySelectorAll('main button')].find((each) => each.textContent == {label!r}).click()")
    wait_until(tab, "!window.isLeaving && document.readyState == 'complete'")


def back(tab):
    run(tab, "history.back()")
    wait_until(tab, "window.wasCached")
    value_of(tab, "window.isLeaving = false")


def run(tab, script):
    value_of(tab, f"window.isLeaving = true; setTimeout(() => {script})")


def value_of(tab, script):
    session = tab.context.new_cdp_session(tab)
    answer = session.send("Runtime.evaluate", {"expression": script, "userGesture": True})
    session.detach()
    return answer["result"].get("value")


def wait_until(tab, script):
    from playwright.sync_api import Error

    def holds():
        with suppress(Error):  # The page is being replaced.
            return value_of(tab, script)

    wait_for(holds)


def choose_a_bot(tab, code):
    file = {"name": "bot.zip", "mimeType": "application/zip", "buffer": bot_zip(code).read()}
    tab.get_by_label("of its folder").set_input_files(file)


def test_a_setting_is_restored_after_back(site, organiser, window):
    tab = tab_of(window, "organiser", "/c/cup/manage/edit/")
    for size in (5, 3, 5):
        value_of(tab, f"document.querySelector('[name=team_size]').value = {size}")
        press(tab, "Save")
        site.refresh_from_db()
        assert (site.team_size, value_of(tab, "document.querySelector('.notice').textContent")) == (size, "Saved.")
        back(tab)


def test_an_upload_is_repeated_after_back(site, window):
    ann = entrant("ann")
    tab = tab_of(window, "ann", "/c/cup/team/")
    choose_a_bot(tab, "# first")
    press(tab, "Upload")
    first = pass_unchecked(ann.team.versions.get())
    pass_unchecked(ann.upload("# second"))
    back(tab)
    press(tab, "Upload")

    assert ann.active() == first.pk


def test_a_tab_neither_acts_for_nor_shows_the_team_that_another_tab_signed_in_as(site, window):
    entrant("ann")
    bob = entrant("bob")
    window.clock.install()
    first = tab_of(window, "ann", "/c/cup/team/")
    choose_a_bot(first, "# ann's secret")
    tab_of(window, "bob", "/c/cup/team/")
    first.bring_to_front()
    window.clock.fast_forward(20_000)
    first.get_by_text("your account or your team has changed").wait_for()
    assert bob.team.join_code not in first.content()
    press(first, "Upload")

    assert "opened for ann, and this browser is now signed in as bob" in first.content()
    assert not site.teams.filter(is_house=False, versions__isnull=False).exists()
