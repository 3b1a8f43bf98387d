"""A final in stages, the organiser's suspicions, and a recount."""

import json
from pathlib import Path

import pytest
from cast import Person, change, entrant, pass_unchecked, run_until, sheet, start_final
from django.utils import timezone
from hosts import bot_zip
from staged import played
from support import LIGHT_BIDDER, run_arena

from arena.execution.jobs import Outcome
from arena.limits import Limits
from arena.referee.chunks import pack
from arena.results.cuts import next_cut

LOSES, PASSES = "abundance_declared", "pass"


def finalists(site, count):
    people = {f"team{number:02}": entrant(f"team{number:02}") for number in range(count)}
    versions = [pass_unchecked(person.upload(f"# {name}")) for name, person in people.items()]
    change(site, deadline=timezone.now())
    return people, versions


def published():
    return Person().api("get", "competitions/cup/final").json()


def verified():
    Path("final.zip").write_bytes(Person().get("/c/cup/final.zip").getvalue())
    return " ".join(run_arena("verify", "final.zip").stdout.split())


def play_final(throws):
    """Everyone passes, but for the entry that `throws` names for a table in a stage. It loses all that it can."""
    from arena.execution.capacity import Capacity
    from arena.site.models import Final
    from arena.site.operations.final_run import FinalRun

    run = FinalRun(Final.objects.get(), "bubblewrap", Capacity(1, 2**32, Limits()))
    with run.results as results:
        for stage in range(len(results.plan.stages) + 1):
            if stage:
                results.add_cut(next_cut(results))
            plan, boards = results.plan, []
            for match in plan.matches_of(stage):
                thrower = throws(stage, plan.names(match))
                for board in plan.boards(match, range(plan.lengths[match])):
                    speakers = [[board.seated(turn)[(board.number + at) % 4] for at in range(4)] for turn in range(4)]
                    calls = [" ".join(LOSES if name == thrower else PASSES for name in each) for each in speakers]
                    boards.append(played(plan, match, board.number, calls))
            results.add(Outcome(list(pack(boards)), {}, {}))
        run.publish()


def test_stages_are_the_default_only_for_a_large_class_list(site, organiser, monkeypatch):
    from arena.site.competitions import finals

    people, versions = finalists(site, 13)

    def forecast(**more):
        return start_final(organiser, versions, action="forecast", **more).text

    monkeypatch.setattr(finals, "LARGE_FIELD", 13)
    assert "Stage 2" not in forecast()
    assert "Stage 2: the best 12" in forecast(stages=2)
    assert "3 stages need at least 14 bots" in forecast(stages=3)
    change(site, is_open=False)
    for person in people.values():
        site.invitations.create(user=person.user)
    assert "Stage 2: the best 12" in forecast()
    assert "Stage 2" not in forecast(stages=1)
    monkeypatch.setattr(finals, "LARGE_FIELD", 14)
    assert "Stage 2" not in forecast()


def test_only_organisers_are_told_of_a_feeder_and_a_stage_is_counted_again_in_the_open(site, organiser):
    people, versions = finalists(site, 13)
    start_final(organiser, versions, stages=2, deals_each=720)
    assert json.loads(Person().get("/c/cup/final/plan.json").content)["run"]["stages"][0]["size"] == 12
    assert "among the 12 rated highest on the boards of stage 1" in Person().get("/c/cup/final/").text
    friends = {"team01", "team02"}
    play_final(lambda stage, table: "team00" if stage == 0 else "team02" if friends <= set(table) else None)
    accusation, recount = "&#34;team02&#34; may be helping &#34;team01&#34;", {"finalist": "team02", "stage": 2}

    assert accusation in organiser.get("/c/cup/manage/").text
    for path in ("final/", "final/report/index.html"):
        page = Person().get(f"/c/cup/{path}").getvalue().decode()
        assert ("Stage 2: the best 12" in page, "helping" in page) == (True, False)
    assert [(row["name"], row["rank"], row["stage"]) for row in published()["standings"][-2:]] == [
        ("team02", 12, 2),
        ("team00", 13, 1),
    ]
    assert "Each cut follows from the boards" in verified()
    assert organiser.post("/c/cup/manage/change/", {"action": "recount", **recount}).status_code == 409

    organiser.post(f"/manage/teams/{people['team02'].team.pk}/", {"action": "disqualify", "reason": "Feeding"})
    first, second = published()["stage_tables"]
    assert max(row["chips"] for row in second) > 0
    organiser.post("/c/cup/manage/change/", {"action": "recount", **recount})
    assert {row["chips"] for row in published()["stage_tables"][1]} == {0}
    assert (published()["stage_tables"][0], published()["left_out"]) == (first, {"2": ["team02"]})
    assert "counted again without" in Person().get("/c/cup/final/").text
    assert "stage 2's table counted again, without the matches of team02" in verified()
    marks = {row["team"]: row for row in sheet(organiser)}
    assert (marks["team00"]["final_stage"], marks["team00"]["first_stage_rank"], marks["team01"]["final_stage"]) == (
        "1",
        "12",
        "2",
    )

    organiser.post("/c/cup/manage/change/", {"action": "restore", **recount})
    assert published()["stage_tables"] == [first, second]


def test_neither_steady_nor_a_team_that_is_out_has_a_place_in_a_final(site, organiser):
    from arena.site.models import Version

    people, versions = finalists(site, 4)
    start_final(organiser, [*versions, Version.objects.get(team__is_house=True)])
    play_final(lambda stage, table: "team00")
    for name in ("team00", "team01", "team02"):
        site.invitations.create(user=people[name].user)
    change(site, is_open=False)

    places = {row["name"]: row["rank"] for row in published()["standings"]}
    assert (places["steady"], places["team03"], places["team00"]) == (None, None, 3)
    assert "no place to these, as out" in verified()


@pytest.mark.slow
def test_the_scheduler_plays_a_final_in_stages(site, organiser, bubblewrap):
    from arena.site.models import Final, Version

    for number in range(13):
        entrant(f"team{number}").send(bot_zip(f"{LIGHT_BIDDER}# {number}", 'protocol = "jsonl"'))
    versions = [pass_unchecked(version) for version in Version.objects.filter(team__is_house=False)]
    change(site, deadline=timezone.now())
    start_final(organiser, versions, stages=2)
    run_until(Final.objects.exclude(finished=None).exists)

    assert [len(rows) for rows in published()["stage_tables"]] == [13, 12]
    assert f"Verified {published()['deals']:,} deals" in verified()
