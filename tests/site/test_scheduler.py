"""Nobody and nothing can stop a competition."""

import shutil
from collections import Counter
from pkgutil import resolve_name

import pytest
from cast import Person, change, entrant, pass_unchecked, run_until, standings, start_final
from django.utils import timezone
from support import LIGHT_BIDDER

from arena.bots.cache import cache_folder

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("bubblewrap")]

LIGHT = 'protocol = "jsonl"'
STEPS = {
    "arena.tournament.coordinator:Coordinator": "feed collect",
    "arena.site.submissions.queue": "write_places",
    "arena.site.submissions.checks": "stored_bots store_check",
    "arena.site.operations.ladder:Ladder": "refresh contenders block store",
    "arena.site.operations.ladder": "packed mark_stale",
    "arena.site.operations.scheduler": "refit",
    "arena.site.operations.housekeeping": "prune_replays remove_expired",
    "arena.site.operations.final_run:FinalRun": "note_progress publish",
    "arena.site.operations.final_run": "final_seed public_folder",
    "arena.results.store:Results": "add",
    "arena.execution.field:Field": "only",
}
"""These are the public functions that an upload passes through on its way to the ladder and the final."""


@pytest.fixture(autouse=True)
def short_work(site, monkeypatch):
    from arena.site.operations.ladder import Ladder

    monkeypatch.setattr("arena.execution.retries.FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(Ladder, "shape", Ladder.shape._replace(boards=8))
    change(site, provisional_boards=8, settled_boards=8)


def failing_twice(step, calls):
    """Wrap a function so that its first call fails before doing its work, and its second call fails after."""

    def wrapped(*arguments, **options):
        calls[step] += 1
        result = None if calls[step] == 1 else step(*arguments, **options)
        if calls[step] <= 2:
            raise RuntimeError(f"put into {step.__name__}")
        return result

    return wrapped


@pytest.mark.database
def test_an_exception_in_each_step_in_turn_loses_nothing_and_counts_nothing_twice(site, organiser, monkeypatch):
    from arena.site.models import Failure, Final, Match

    calls = Counter()
    for owner, names in STEPS.items():
        for name in names.split():
            monkeypatch.setattr(resolve_name(owner), name, failing_twice(getattr(resolve_name(owner), name), calls))
    version = entrant("ann").upload()
    run_until(lambda: standings().get("ann", {}).get("deals"), may_fail=True)
    change(site, deadline=timezone.now())
    start_final(organiser, [version])
    run_until(Final.objects.exclude(finished=None).exists, may_fail=True)
    final = Person().api("get", "competitions/cup/final").json()["standings"]
    shown = " ".join(Failure.objects.values_list("text", flat=True))

    assert [name for names in STEPS.values() for name in names.split() if f"put into {name}'" not in shown] == []
    assert [(match.boards, match.counts) for match in Match.objects.all()] == [(8, True)]
    assert (standings()["ann"]["deals"], standings()["ann"]["faults"], standings()["ann"]["mark"]) == (32, 0, None)
    assert {(row["deals"], row["faults"]) for row in final} == {(96, 0)}


def test_a_newcomer_whose_files_are_lost_waits_alone_and_plays_when_they_are_back(site, organiser, django):
    lost, _ = (
        pass_unchecked(entrant(name).upload(f"{LIGHT_BIDDER}# {name} {django.root}", LIGHT)) for name in ("ann", "bob")
    )
    django.source_of(lost.digest).rename("away.zip")
    shutil.rmtree(cache_folder("snapshots") / lost.digest)
    run_until(lambda: standings().get("bob", {}).get("deals"), may_fail=True)

    assert (standings()["ann"]["deals"], standings()["ann"]["mark"]) == (0, None)
    assert "ann v1: " in organiser.get("/manage/").text
    assert lost.failures.exists()
    shutil.move("away.zip", django.source_of(lost.digest))
    run_until(lambda: standings()["ann"]["deals"], may_fail=True)


def test_a_version_that_no_longer_builds_is_benched_alone_and_the_same_upload_clears_that(site, organiser):
    ann, manifest = entrant("ann"), f'{LIGHT}\nbuild = "ls no-such-file"'
    version = pass_unchecked(ann.upload(LIGHT_BIDDER, manifest))
    pass_unchecked(entrant("bob").upload(LIGHT_BIDDER, LIGHT))
    run_until(lambda: standings().get("ann", {}).get("mark") and standings()["bob"]["deals"], may_fail=True)
    page = f"/bots/{version.pk}/"

    assert all("It no longer builds" in each.text for each in (ann.get("/c/cup/team/"), organiser.get("/manage/")))
    assert ("no-such-file" in ann.get(page).text, "no-such-file" in Person().get(page).text) == (True, False)
    assert ann.upload(LIGHT_BIDDER, manifest).benched == ""
