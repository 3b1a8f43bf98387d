"""Parameters and set boards, through every command that takes them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import LIGHT_BIDDER, error_of, folder_of, run_arena

from arena import tournament
from arena.errors import InputError
from arena.results.run import Run

MANIFEST = 'run = "python -S bot.py"\nprotocol = "jsonl"\n[parameters]\nx = 0\ny = "usual"'
TELLS_ITS_PARAMETERS = """
    told = " ".join(request["parameters"].values()) if name == "hello" else told
    for answer in reply.get("answers", ()):
        answer["note"] = told
    print("""
HANDS = [
    "AJ87.6.T7653.K98 9532.T42.98.AJ32 KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75",
    "KQ.AQ975.AQ.QT64 T64.KJ83.KJ42.75 AJ87.6.T7653.K98 9532.T42.98.AJ32",
]
ONE_JOB = tournament.Machine(jobs=1)


@pytest.fixture(autouse=True)
def files(own_folder):
    folder_of({"bot.toml": MANIFEST, "bot.py": LIGHT_BIDDER.replace("\n    print(", TELLS_ITS_PARAMETERS)})
    Path("hands.pbn").write_text(f'[Deal "N:{HANDS[0]}"]\n[Dealer "S"]\n[Turned "DA"]\n\n[Deal "N:{HANDS[1]}"]')


def told(lines):
    """What each entry said of its parameters, in the notes on its calls."""
    return {
        (line["players"][line["calls"][note["move"]][0]], note["text"])
        for line in lines
        for note in line["notes"]
        if note["move"] < len(line["calls"])
    }


def stored_format(folder):
    return json.loads(Path(folder, "run.json").read_text())["format"]


def test_a_match_keeps_its_parameters_boards_and_bots_and_resumes_with_them(monkeypatch):
    bots = ["mine@x=1", "mine@y=odd,x=2", "mine", "mine@z=3"]
    run = run_arena("match", *bots, "--boards=hands.pbn", "--out=out")
    lines = list(Run("out").deals())

    assert told(lines) == set(zip(bots, ["1 usual", "2 odd", "0 usual", "0 usual 3"], strict=True))
    assert 'is given "z", but its bot.toml lists only x, y' in run.stderr
    assert "UNRATED: the boards were set by hand" in run.stdout
    assert [(line["board"], line["dealer"]) for line in lines] == [(0, "S")] * 4 + [(1, "N")] * 4
    assert (lines[0]["turned"], sorted(lines[0]["hands"]["S"])[:4]) == ("DA", ["C4", "C6", "CQ", "CT"])
    assert (stored_format("out"), Run("out").verify()) == (4, 8)

    with closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute("DELETE FROM stretches")
    (kept,) = Path("out/bots").iterdir()
    shutil.rmtree("mine")
    Path("hands.pbn").unlink()
    monkeypatch.setattr("arena.tournament.resuming.cached_snapshot", lambda *_: None)
    assert list(tournament.resume("out", machine=ONE_JOB).deals()) == lines
    assert (kept / "bot.py").exists()

    shutil.rmtree("out/bots")
    Path("deals.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert Run("out").verify() == 8
    assert run_arena("replay", "deals.jsonl", "--board=1").stdout == run_arena("replay", "out", "--board=1").stdout


def test_a_comparison_plays_each_set_board_in_all_four_seats():
    run_arena("compare", "mine@x=1", "mine@x=2", "--against=mine@x=3", "--boards=hands.pbn", "--out=out", "--jobs=2")
    lines, comparison = list(Run("out").deals()), Run("out").comparison()
    seats = [(line["dealer"], seat) for line in lines for seat in "NESW" if line["players"][seat] == "mine@x=2"]

    assert sorted(seats) == sorted((dealer, seat) for dealer in "SN" for seat in "NESW")
    assert {(name[:8], text) for name, text in told(lines)} == {(f"mine@x={x}", f"{x} usual") for x in "123"}
    assert (comparison.deals, comparison.unrated) == (8, "the boards were set by hand")
    assert Run("out").verify() == 16


def test_a_league_has_an_entry_for_each_setting():
    league = tournament.League("club")
    bots = [f"mine@x={x}" for x in "1234"]

    assert league.add(*bots) == bots
    assert league.add("mine@x=1") == ["mine@x=1"]
    league.run(4, machine=ONE_JOB)
    assert told(league.deals()) == {(f"mine@x={x}", f"{x} usual") for x in "1234"}
    assert league.add("mine@x=5", name="best") + league.add("mine@x=6", name="best") == ["best", "best-2"]


def test_a_person_plays_set_boards_and_a_turn_of_the_file_is_put_to_a_bot():
    options = ["--coach=mine@y=coach", "--boards=hands.pbn", "--out=deals.jsonl"]
    output = run_arena("play", "mine@x=1", "mine@x=2", "mine", *options, input="hint\n" + "1\n" * 40).stdout
    lines = [json.loads(line) for line in Path("deals.jsonl").read_text().splitlines()]
    asked = run_arena("replay", "deals.jsonl", "--move=0", "--ask=mine@x=7").stdout

    assert "0 coach" in output
    assert [line["dealer"] for line in lines] == ["S", "N"]
    assert "mine@x=1 chose solo, with the note '1 usual'" in asked
    assert "Now mine@x=7 chooses solo, with the note '7 usual'" in asked


def test_what_cannot_be_played_is_refused_before_any_bot_is_started():
    assert 'mine@x: "x" is not NAME=VALUE' in error_of("check", "mine@x")
    with pytest.raises(InputError, match="those boards make 8 deals"):
        tournament.round_robin(["mine"], 12, boards="hands.pbn")
    with pytest.raises(InputError, match="set boards are for one match"):
        tournament.round_robin(["mine"] * 5, boards="hands.pbn")
    assert not Path("results").exists()
