"""Runs in stages: who goes on, what each table counts, and what `verify` holds them to."""

import dataclasses
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from staged import plan_of, played
from support import error_of, light_bidder, run_arena

from arena.errors import ArenaError, InputError
from arena.execution.jobs import Outcome
from arena.referee.chunks import pack
from arena.results.cuts import next_cut
from arena.results.plan import Kind
from arena.results.run import Run
from arena.results.store import Results
from arena.tournament.schedule import schedule
from arena.tournament.stages import later_stages, stage_sizes

NAMES = [f"bot{number:02}" for number in range(14)]


def play_stage(results, stage):
    for match in results.plan.matches_of(stage):
        boards = [played(results.plan, match, number) for number in range(results.plan.lengths[match])]
        results.add(Outcome(list(pack(boards)), {}, {}))


def first_stage(folder="out"):
    plan = dataclasses.replace(plan_of(NAMES, 1), matches=schedule(14, 21))
    plan = dataclasses.replace(plan, kind=Kind.STAGES, stages=later_stages([12], 21))
    results = Results.create(Path(folder), plan)
    play_stage(results, 0)
    return results


def test_each_stage_is_smaller_than_the_last_and_none_has_fewer_than_twelve():
    assert [stage_sizes(150, stages) for stages in (1, 2, 3)] == [[], [12], [42, 12]]
    assert stage_sizes(16, 5) == [15, 14, 13, 12]
    with pytest.raises(InputError, match="2 stages need at least 13 bots"):
        stage_sizes(12, 2)
    assert "need at least 13 bots" in error_of("round-robin", "steady", "random", "--stages=2")


def test_the_best_go_on_and_each_table_counts_its_own_stage():
    with first_stage() as results:
        first = Run("out").standings()
        assert not Run("out").is_complete
        results.add_cut(next_cut(results))
        assert Run("out").standings().standings == first.standings
        play_stage(results, 1)
    table = Run("out").standings()
    rows, (one, two) = table.standings, table.stages

    assert one.standings == first.standings
    assert {row.name for row in two.standings} == {row.name for row in one.standings[:12]}
    assert rows == two.standings + one.standings[12:]
    assert [row.rank for row in rows[12:]] == [13, 14]
    assert sum(row.deals for row in two.standings) == 4 * two.deals
    assert Run("out").verify() == table.deals == one.deals + two.deals
    printed = run_arena("standings", "out").stdout
    assert 0 == printed.index("Stage 2: the best 12 of stage 1") < printed.index("Stage 1: all 14")
    assert len(Run("out").head_to_head()) == 14 * 13 // 2
    run_arena("report", "out")
    assert "Stage 2: the best 12" in Path("out/report/index.html").read_text()


def test_verify_refuses_a_cut_that_does_not_follow_from_the_boards():
    with first_stage() as results:
        order = [NAMES.index(row.name) for row in Run("out").standings().standings]
        results.add_cut([*order[:11], order[12]])
        play_stage(results, 1)

    with pytest.raises(
        ArenaError, match=f'"{NAMES[order[12]]}" went on from stage 1, though "{NAMES[order[11]]}" did better'
    ):
        Run("out").verify()


@pytest.mark.slow
def test_real_bots_play_in_stages_and_a_run_that_was_stopped_at_a_cut_goes_on_to_the_same_end():
    bots = ["random", *[light_bidder()] * 12]
    run = run_arena(
        "round-robin", *bots, "--stages=2", "--matches=26", "--deals=24", "--seed=1", "--out=out", "--format=json"
    )
    shutil.copytree("out", "cut")
    with closing(sqlite3.connect("cut/results.sqlite")) as database:
        database.executescript("DELETE FROM cuts; DELETE FROM stretches WHERE match >= 26")
    assert "is missing" in error_of("verify", "cut", status=1)
    run_arena("resume", "cut")

    assert [(row["name"], row["stage"]) for row in json.loads(run.stdout)["standings"]][-1] == ("random", 1)
    assert list(Run("cut").deals()) == list(Run("out").deals())
    run_arena("verify", "cut")
