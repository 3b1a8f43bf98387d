import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import ARENA, LIGHT_BIDDER, error_of, export_of, folder_of, light_bidder, rows_of, run_arena, wait_for

from arena.bots.cache import cache_folder
from arena.bots.snapshot import take_snapshot
from arena.errors import InputError
from arena.tournament import League, Machine, Observer
from arena.tournament.formats.league import STRIKES

ONE_JOB = Machine(jobs=1, sandbox="none")
PASSER = LIGHT_BIDDER.replace('"CALL_SOLO" if', '"CALL_PASS" if')


def bot(name, code):
    return folder_of({"bot.toml": 'run = "python -S bot.py"\nprotocol = "jsonl"', "bot.py": code}, name)


def deals_of(league):
    return {row.name: row.deals for row in league.standings().standings}


def test_versions_are_kept_and_every_reading_command_works():
    run_arena("league", "add", "club", bot("mine", LIGHT_BIDDER), "--variant=goulash", "--seed=1")
    assert "has the same files" in run_arena("league", "add", "club", "mine").stderr
    assert 'Added "mine-2"' in run_arena("league", "add", "club", bot("mine", PASSER)).stderr
    Path("mine/bot.py").unlink()
    rows = rows_of(run_arena("league", "run", "club", "--deals=96", "--jobs=1", "--format=json"))
    printed = run_arena("standings", "club").stdout
    run_arena("report", "club")

    assert {name: (row["deals"], row["filler"]) for name, row in rows.items() if row["rank"]} == {
        "mine": (96, False),
        "mine-2": (96, False),
    }
    assert (len(rows), printed.count("steady")) == (4, 1)
    assert len(export_of("club")) == 96
    assert "Verified 96 deals" in run_arena("verify", "club").stdout
    assert "mine-2" in run_arena("replay", "club", "--board=0").stdout
    assert "Versions" in Path("club/report/index.html").read_text()
    assert "fixed when it was made" in error_of("league", "add", "club", "random", "--variant=overtricks")
    assert "arena league run" in error_of("resume", "club")


def test_a_newcomer_plays_first_and_a_retired_bot_keeps_its_deals_but_not_its_place():
    league = League("club")
    league.add(*(bot(name, PASSER) for name in "abcde"), seed="1", machine=ONE_JOB)
    league.run(5 * 960, machine=ONE_JOB)
    before = deals_of(league)
    league.retire("a")
    league.add(light_bidder(), machine=ONE_JOB)
    league.run(384, machine=ONE_JOB)
    rows = {row.name: row for row in league.standings().standings}

    # Its first matches show it to be far below the rest, so the others are given to them.
    assert all("bidder" in deal["players"].values() for deal in list(league.deals())[5 * 960 :][:192])
    assert (rows["bidder"].deals, rows["bidder"].rank) == (192, 5)
    assert (rows["a"].deals, rows["a"].rank, rows["a"].mark) == (before["a"], None, "retired")
    assert {"a", "bidder"} & set(league.standings().league.unsettled) == {"bidder"}
    assert len({str(deal["hands"]) for deal in league.deals()}) == league.verify() // 4


def test_a_bot_whose_files_are_lost_waits_alone_and_is_not_benched(monkeypatch, tmp_path):
    monkeypatch.setattr("arena.execution.retries.FIRST_PAUSE_SECONDS", 0.01)
    league = League("club")
    league.add(*(bot(name, f"{PASSER}# {name} {tmp_path}") for name in "abcde"), machine=ONE_JOB)
    digest = take_snapshot("e", 1).digest
    for copy in ("e", f"club/bots/{digest}", cache_folder("snapshots") / digest):
        shutil.rmtree(copy)
    league.run(384, machine=ONE_JOB)

    assert deals_of(league) == {"a": 384, "b": 384, "c": 384, "d": 384, "e": 0}
    assert not any(row.mark for row in league.standings().standings)


def test_a_bot_that_no_longer_starts_is_benched_and_the_rest_play_on():
    broken = Path("broken").resolve()
    league = League("club")
    fragile = bot("fragile", f"import os\nassert not os.path.exists({str(broken)!r})\n{PASSER}")
    league.add(fragile, bot("sound", PASSER), machine=ONE_JOB)
    broken.touch()
    said, observer = [], Observer()
    observer.say = said.append
    for _ in range(STRIKES):
        league.run(4, machine=ONE_JOB, observer=observer)
    rows = {row.name: row for row in league.standings().standings}

    assert 'The trial start of "fragile" failed' in said[0]
    assert (rows["fragile"].mark, rows["sound"].mark, rows["sound"].deals) == ("benched", None, 4 * STRIKES)


def test_a_league_is_not_played_in_a_folder_that_bots_can_read(monkeypatch):
    league = League("club")
    league.add(bot("mine", PASSER), machine=ONE_JOB)
    monkeypatch.setattr("arena.sandbox.plain.Plain.exposes", lambda *_: True)

    with pytest.raises(InputError, match="bots can read club"):
        league.run(4, machine=ONE_JOB)


@pytest.mark.slow
def test_it_takes_a_bot_while_it_runs_and_can_be_killed():
    league = League("club")
    league.add(*(bot(name, PASSER) for name in "abcd"))
    command = [*ARENA, "league", "run", "club", "--minutes=60", "--jobs=1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
        try:
            wait_for(lambda: league.standings().deals)
            assert "another process is playing" in error_of("league", "run", "club", status=1)
            league.add(bot("late", PASSER))
            wait_for(lambda: deals_of(league)["late"])
        finally:
            run.kill()
    stored = league.standings().deals
    settled = run_arena("league", "run", "club", "--cap=4", "--format=json")

    assert json.loads(settled.stdout)["league"]["unsettled"] == []
    assert json.loads(settled.stdout)["deals"] == stored


def test_other_folders_are_left_alone():
    folder_of({"notes.txt": "mine"}, "club")

    with pytest.raises(InputError, match="holds other files"):
        League("club").add("random")
    assert [path.name for path in Path("club").iterdir()] == ["notes.txt"]
