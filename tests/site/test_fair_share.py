"""Guarantee 12 on a whole site: the queue of uploads, and deletions that hold nobody up."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from cast import Person, change, entrant, pass_unchecked, run_until, standings
from staged import plan_of, played

from arena.errors import HostError
from arena.execution.jobs import Outcome
from arena.referee.chunks import pack
from arena.referee.records import BotStats

pytestmark = pytest.mark.database


def place_of(person, version):
    return person.api("get", f"versions/{version.pk}").json()["queue_place"]


@pytest.mark.slow
def test_a_quick_bot_is_rated_while_hung_uploads_are_still_being_checked(site, bubblewrap):
    change(site, limits={"start_seconds": 3600}, provisional_boards=24, settled_boards=24)
    hung = {person: person.upload("import time\ntime.sleep(900)") for person in map(entrant, ("ann", "bob"))}
    quick = (cat := entrant("cat")).upload()

    def is_rated():
        assert cat.api("get", f"versions/{quick.pk}").json()["status"] != "failed"
        return standings().get("cat", {}).get("deals")

    run_until(is_rated)

    assert [place_of(person, version) for person, version in hung.items()] == [0, 0]
    assert place_of(cat, quick) is None


def test_teams_take_turns_in_the_queue_and_each_sees_its_place(site, django):
    from arena.site.submissions.checks import Checks
    from arena.site.submissions.queue import write_places

    ann, bob = entrant("ann"), entrant("bob")
    begun, stopped, third, fourth = (ann.upload(f"# {number}") for number in range(4))
    bobs, checks = bob.upload(), Checks(site.pk, "none")
    order = checks.in_order()
    write_places([begun.pk, stopped.pk], [bobs.pk, third.pk, fourth.pk], [stopped.pk])
    unseen = bob.upload("# later")

    assert order == [begun.pk, bobs.pk, stopped.pk, third.pk, fourth.pk]
    assert [place_of(ann, begun), place_of(bob, bobs), place_of(ann, fourth), place_of(bob, unseen)] == [0, 1, 3, 4]
    assert "It is number 3 in the queue to be built and checked." in ann.get(f"/bots/{fourth.pk}/").text
    assert "It is next in the queue for long checks." in ann.get(f"/bots/{stopped.pk}/").text


def store_noted_match(ladder, number):
    table = ("ann v1", "bob v1", *ladder.fillers[:2])
    chunks = list(pack([played(plan_of(table, 100), 0, number, note="thinks")]))
    outcome = Outcome(chunks, {name: BotStats() for name in table}, dict.fromkeys(table, b"printed"))
    ladder.store(ladder.block([(table, 1)], 1), outcome, ())


@pytest.fixture
def noted(site):
    """Two teams with three matches, in which all have set notes."""
    from arena.site.operations.ladder import Ladder

    people = {name: entrant(name) for name in ("ann", "bob")}
    for name, person in people.items():
        pass_unchecked(person.upload(f"# {name}"))
    ladder = Ladder(site, "none")
    ladder.contenders()
    for number in range(3):
        store_noted_match(ladder, number)
    return SimpleNamespace(ladder=ladder, **people)


def writers_in(site):
    """For each match, the places that have notes in it and those that have logs."""
    from arena.site.competitions.replays import boards_of

    def has_notes(match, place):
        boards = [board.with_notes_of({place}, site.settings.rules) for board in boards_of(match)]
        return any(deal.notes for board in boards for deal in board.deals)

    return [
        (
            [place for place in range(4) if has_notes(match, place)],
            [each.index for each in match.places.exclude(log=None)],
        )
        for match in site.matches.all()
    ]


def test_an_accounts_notes_are_removed_while_others_can_write(site, noted, monkeypatch):
    from django.db import connection

    from arena.site.operations import erasing

    was_writing, read = [], erasing.boards_of
    monkeypatch.setattr(
        erasing, "boards_of", lambda match: was_writing.append(connection.in_atomic_block) or read(match)
    )
    erasing.delete_account(noted.ann.user)

    assert was_writing == [False] * 3
    assert writers_in(site) == [([1, 2, 3], [1, 2, 3])] * 3


def test_a_deletion_that_is_cut_short_is_finished_with_any_match_that_was_under_way(site, noted, monkeypatch):
    from arena.site.operations import erasing

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasing, "boards_of", lambda match: 1 / 0)
        erasing.delete_account(noted.ann.user)
    store_noted_match(noted.ladder, 3)

    assert [erasing.remove_notes_and_logs(most_matches=3) for _ in range(2)] == [False, True]
    assert writers_in(site) == [([1, 2, 3], [1, 2, 3])] * 4


def test_two_deletions_at_once_do_not_bring_back_each_others_notes(site, noted, monkeypatch):
    from arena.site.operations import erasing

    read = erasing.boards_of

    def overtaken(match):
        monkeypatch.setattr(erasing, "boards_of", read)
        boards = read(match)
        erasing.delete_account(noted.bob.user)
        return boards

    monkeypatch.setattr(erasing, "boards_of", overtaken)
    erasing.delete_account(noted.ann.user)

    assert writers_in(site) == [([2, 3], [2, 3])] * 3


def test_a_competition_is_hidden_and_then_deleted_a_little_at_a_time(site, noted, monkeypatch):
    from django.db import connection

    from arena.site.models import Competition, Match
    from arena.site.operations import erasing

    gaps = []

    def gap(seconds):
        gaps.append((connection.in_atomic_block, Match.objects.count(), Person().get("/c/cup/rules/").status_code))

    monkeypatch.setattr(erasing, "MATCHES_AT_ONCE", 1)
    monkeypatch.setattr("arena.site.operations.batches.time", SimpleNamespace(monotonic=lambda: 0, sleep=gap))
    erasing.delete_competition(site, with_accounts=True)

    assert gaps == [(False, 2, 404), (False, 1, 404)]
    assert not Competition.objects.exists()


def failure_of(version):
    error = HostError("its files are lost")
    error.entry = version.label
    return error


@pytest.mark.parametrize("is_from_a_release", [False, True])
def test_erasing_a_team_removes_its_own_failures_and_no_others(site, is_from_a_release):
    from django.apps import apps
    from django.db import connection

    from arena.site.models import Failure
    from arena.site.operations import erasing
    from arena.site.operations.failures import report_failure

    ann = entrant("ann")
    versions = [ann.upload(), Person("vale").start_team("ann vale").upload(), Person("v").start_team("ann v1").upload()]
    for version in versions:
        report_failure(failure_of(version), None if is_from_a_release else version.pk)
    if is_from_a_release:
        migration = import_module("arena.site.migrations.0008_failures_of_versions")
        migration.link_failures(apps, SimpleNamespace(connection=connection))
    erasing.delete_account(ann.user)
    report_failure(failure_of(versions[0]), versions[0].pk)

    assert sorted(text.partition(":")[0] for text in Failure.objects.values_list("text", flat=True)) == [
        "ann v1 v1",
        "ann vale v1",
    ]
