"""Every figure counts the same deals. The matches are staged, and go through the ladder's own storage."""

import csv
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from cast import Person, change, entrant, pass_unchecked, standings, start_final
from django.utils import timezone
from staged import plan_of, played
from support import run_arena

from arena.execution.jobs import Outcome
from arena.referee.chunks import pack
from arena.referee.records import BotStats, Fault
from arena.report.contracts import role_rows

pytestmark = pytest.mark.database


@pytest.fixture
def versions(site):
    return {name: pass_unchecked(entrant(name).upload(f"# {name}")) for name in ("ann", "bob", "cat")}


def outcome_of(boards, names, **stats):
    return Outcome(list(pack(boards)), {name: BotStats(**stats) for name in names}, dict.fromkeys(names, b""))


def play(site, *table, boards=12, fined=False, **stats):
    from arena.site.operations.ladder import Ladder
    from arena.site.operations.leaderboard import refit

    ladder = Ladder(site, "none")
    ladder.contenders()
    first = 100 * site.matches.count()
    records = [played(plan_of(table, boards), 0, number) for number in range(first, first + boards)]
    if fined:
        deal, *others = records[0].deals
        records[0] = records[0]._replace(deals=(deal._replace(faults=(Fault(0, 0, "error", False),)), *others))
    job = ladder.block([(table, boards)], 1)
    for _ in range(2):
        ladder.store(job, outcome_of(records, table, **stats), ())
    refit(site)


def figures(site, version):
    """The deals that each page and file gives for it."""
    from arena.site.operations.leaderboard import refit

    refit(site)
    version.refresh_from_db()
    row = next(row for row in sheet(Person().get("/c/cup/standings.csv")) if row["version"] == str(version.pk))
    listed = Person().api("get", f"competitions/cup/matches?version={version.pk}").json()["items"]
    places = [
        place for each in listed if each["counts"] for place in each["places"] if place["version_id"] == version.pk
    ]
    deals = standings()[version.team.name]["deals"]
    assert f"in {deals:,} deals" in Person().get(f"/bots/{version.pk}/").text
    assert {int(row["chips"]), version.figures.chips, sum(place["chips"] for place in places)} == {
        sum(record.chips for record in role_rows(version.contracts).values())
    }
    return {
        deals,
        int(row["deals"]),
        4 * Person().api("get", f"versions/{version.pk}").json()["boards"],
        sum(record.deals for record in role_rows(version.contracts).values()),
        sum(4 * each["boards"] for each in listed if each["counts"]),
    }


def sheet(answer):
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def test_a_disqualification_takes_its_matches_out_of_every_figure_until_it_is_undone(site, versions):
    from arena.site.competitions.teams import disqualify
    from arena.site.operations.ladder import Ladder

    change(site, provisional_boards=40, settled_boards=40)
    play(site, "ann v1", "steady", "steady-2", "steady-3")
    for _ in range(5):
        play(site, "ann v1", "bob v1", "cat v1", "steady", boards=6)
    assert (figures(site, versions["ann"]), standings()["ann"]["status"]) == ({168}, "rated")

    disqualify(versions["bob"].team, "copied")
    assert (figures(site, versions["ann"]), standings()["ann"]["status"]) == ({48}, "provisional")
    assert {each.name: each.boards for each in Ladder(site, "none").contenders()} == {"ann v1": 12, "cat v1": 0}
    assert "does not count" in Person().get("/c/cup/matches/").text

    disqualify(versions["bob"].team, "")
    assert figures(site, versions["ann"]) == {168}


def test_a_new_version_or_a_merge_leaves_rivals_figures_alone_and_only_entrants_have_places(site, versions):
    from arena.site.competitions.teams import merge

    play(site, "ann v1", "bob v1", "cat v1", "steady")
    merge(versions["ann"].team, [versions["cat"].team.members.get().user])
    dan = entrant("dan")
    pass_unchecked(dan.upload("# one"))
    play(site, "ann v1", "bob v1", "dan v1", "steady")
    pass_unchecked(dan.upload("# two"))

    assert figures(site, versions["ann"]) == {96}
    assert sorted(row["rank"] for row in standings().values() if not row["filler"]) == [1, 2, 3]
    assert (standings()["steady"]["rank"], standings()["dan"]["deals"]) == (None, 0)


def test_fines_are_shown_where_chips_are(site, versions):
    play(site, "ann v1", "bob v1", "cat v1", "steady", fined=True)
    (match,) = Person().api("get", "competitions/cup/matches").json()["items"]
    (place,) = (place for place in match["places"] if place["fines"])

    assert "Chips" not in Person().get("/c/cup/").text
    for path in ("/c/cup/matches/", f"/matches/{match['id']}/", f"/bots/{place['version_id']}/"):
        assert "fines -3" in Person().get(path).text.replace("\N{MINUS SIGN}", "-"), path


def test_a_forecast_goes_by_real_time(site, versions):
    from arena.site.competitions.finals import candidates, forecast

    play(site, "ann v1", "bob v1", "cat v1", "steady", wall_seconds=12, cpu_seconds=0.01)

    assert forecast(site, candidates(site), 3600, jobs=1)[0].hours == pytest.approx(1, rel=0.02)


def test_a_versions_pace_is_that_of_all_its_boards(site, versions):
    from arena.site.models import Version

    theirs = Version.objects.filter(team__name="ann")
    play(site, "ann v1", "bob v1", "cat v1", "steady", wall_seconds=12)
    first = theirs.get()
    change(first.figures, boards=1000)
    play(site, "ann v1", "bob v1", "cat v1", "steady", wall_seconds=0)

    assert 0.9 * first.seconds_per_deal < theirs.get().seconds_per_deal < first.seconds_per_deal


def test_a_finals_places_are_its_entrants_everywhere_and_move_up_after_a_disqualification(site, organiser, versions):
    from arena.execution.capacity import Capacity
    from arena.site.competitions.teams import disqualify
    from arena.site.models import Final
    from arena.site.operations.final_run import FinalRun

    change(site, deadline=timezone.now(), is_paused=True)
    start_final(organiser, [versions["ann"], versions["bob"]])
    assert "is paused, and the final waits" in Person().get("/c/cup/final/").text
    run = FinalRun(Final.objects.get(), "none", Capacity(1, 2**33, site.settings.limits))
    job = run.next_job(())
    run.store(job, outcome_of([played(run.results.plan, 0, board.number) for board in job.boards], job.field.bots))
    run.publish()
    run.results.close()

    def places():
        Path("final.zip").write_bytes(Person().get("/c/cup/final.zip").getvalue())
        tables = [
            Person().api("get", "competitions/cup/final").json()["standings"],
            sheet(Person().get("/c/cup/final.csv")),
            json.loads(zipfile.ZipFile("final.zip").read("final/final.json"))["standings"],
            [
                {"name": row["team"], "rank": row["final_rank"]}
                for row in sheet(organiser.get("/c/cup/manage/grading.csv"))
            ],
        ]
        (found,) = {frozenset((int(row["rank"]), row["name"]) for row in table if row["rank"]) for table in tables}
        return [name for _, name in sorted(found)], max(found)[0]

    def pages():
        report = b"".join(Person().get("/c/cup/final/report/index.html").streaming_content).decode()
        return Person().get("/c/cup/final/").text, report

    (first, second), last = places()
    assert last == 2
    assert all("steady x2" in page and "steady-2" not in page for page in pages())

    disqualify(versions[first].team, "copied")
    assert places() == ([second], 1)
    assert all(">disqualified<" in page for page in pages())
    assert f"as disqualified, which the seed does not bind: {first}" in " ".join(
        run_arena("verify", "final.zip").stdout.split()
    )


def test_a_matchs_places_are_listed_by_chips_less_fines(site, versions):
    play(site, "ann v1", "bob v1", "cat v1", "steady")
    match = site.matches.get()
    for index, (chips, faults) in enumerate([(-300, 0), (311, 62), (279, 0), (-290, 10)]):
        match.places.filter(index=index).update(chips=chips, faults=faults)
    names = [place.version.label for place in match.places.all()]

    for path in ("/c/cup/matches/", f"/matches/{match.pk}/", f"/bots/{versions['ann'].pk}/"):
        shown = re.findall(r"<bdi>([^<]*)</bdi>", Person().get(path).text.partition("<th>Chips</th>")[2])
        assert [names.index(name) for name in shown[:4]] == [2, 1, 0, 3], path
    assert [place["name"] for place in Person().api("get", f"matches/{match.pk}").json()["places"]] == names


@pytest.fixture
def class_list(site, versions):
    """Only ann and bob are on the list. One match has cat in it, and one has not."""
    for name in ("ann", "bob"):
        site.invitations.create(name=name, user=user_named(name))
    play(site, "ann v1", "bob v1", "steady", "steady-2")
    play(site, "ann v1", "bob v1", "cat v1", "steady")


def user_named(name):
    from arena.site.models import User

    return User.objects.get(username=name)


def delete_account(name):
    from arena.site.operations import erasing

    erasing.delete_account(user_named(name))


def counted_when(site, is_open):
    """Whether each match counts, once the competition has been opened to all or limited to its class list."""
    from arena.site.operations.leaderboard import refit

    change(site, is_open=is_open)
    refit(site)
    return list(site.matches.order_by("pk").values_list("counts", flat=True))


@pytest.mark.parametrize("is_open", [True, False])
@pytest.mark.parametrize("name", ["bob", "cat"])
def test_deleting_a_teams_only_account_never_changes_which_matches_count(site, class_list, name, is_open):
    change(site, is_open=is_open)
    delete_account(name)

    assert counted_when(site, is_open=False) == [True, False]
    assert counted_when(site, is_open=True) == [True, True]


def test_a_disqualified_teams_matches_stay_out_when_its_account_is_deleted(site, versions, class_list):
    from arena.site.competitions.teams import disqualify

    disqualify(versions["cat"].team, "copied")
    delete_account("cat")

    assert counted_when(site, is_open=True) == [True, False]


@pytest.mark.parametrize("has_a_bot", [True, False])
@pytest.mark.parametrize("is_listed", [True, False])
def test_a_merged_team_is_in_or_out_with_the_team_that_took_its_members(site, class_list, is_listed, has_a_bot):
    from arena.site.competitions.teams import merge

    dan, cat = entrant("dan"), user_named("cat")
    if has_a_bot:
        pass_unchecked(dan.upload("# dan"))
    else:
        # A team with no bot can take in only another such, and is deleted outright with its last account.
        site.teams.filter(name="cat").update(active=None)
    if is_listed:
        site.invitations.create(name="dan", user=dan.user)
    merge(dan.team, [cat])
    assert counted_when(site, is_open=False) == [True, is_listed]

    delete_account("cat")
    delete_account("dan")
    assert counted_when(site, is_open=False) == [True, is_listed]
    assert counted_when(site, is_open=True) == [True, True]


def test_a_merged_team_is_put_out_when_its_member_leaves_the_class_list(site, versions, class_list):
    from arena.site.competitions.teams import merge

    merge(versions["cat"].team, [user_named("bob")])
    assert counted_when(site, is_open=False) == [True, True]

    site.invitations.filter(name="bob").delete()
    assert counted_when(site, is_open=False) == [False, False]


def test_a_team_is_told_the_same_rating_as_the_leaderboard_shows(site, versions):
    from arena.site.competitions.listings import rated_versions

    for boards in (42, 1):
        play(site, "ann v1", "bob v1", "cat v1", "steady", boards=boards)
    (version,) = rated_versions(versions["ann"].team)

    assert version.history.count() == 1
    assert [version.rating, version.low, version.high] == [standings()["ann"][key] for key in ("rating", "low", "high")]
