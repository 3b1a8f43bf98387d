import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import error_of, export_of, light_bidder, run_arena, write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("compare")]


def compared(*arguments, status=0):
    return json.loads(run_arena("compare", *arguments, "--seed=1", "--format=json", status=status).stdout)


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison") / "out"
    return folder, compared("steady", "random", f"--out={folder}", "--jobs=2", "--pass-if=better")


def test_a_better_bot_is_found_early_with_the_boards_that_show_it(comparison):
    folder, result = comparison
    lines = export_of(folder)
    differences = []
    for new, old in zip(lines[::2], lines[1::2], strict=True):
        (seat,) = [seat for seat in "NESW" if new["players"][seat] != old["players"][seat]]
        assert (new["players"][seat], old["players"][seat], new["hands"]) == ("steady", "random", old["hands"])
        differences.append(new["chips"][seat] - old["chips"][seat])

    assert result["verdict"] == "better"
    assert 0 < result["low"] < result["difference"] < result["high"]
    assert result["deals"] == len(differences) < 960
    assert result["difference"] == pytest.approx(100 * sum(differences) / len(differences))
    assert result["differed_most"][0]["difference"] == max(differences, key=abs)
    for parts in (result["kinds"], result["partings"]):
        assert sum(part["difference"] for part in parts) == pytest.approx(result["difference"])
    assert result["partings"][0]["kind"] == "bidding"
    assert json.loads(run_arena("standings", folder, "--format=json").stdout) == result
    assert "steady is better than random." in run_arena("standings", folder).stdout
    run_arena("verify", folder)


def test_the_result_does_not_depend_on_the_jobs(comparison):
    assert compared("steady", "random", "--jobs=1", "--out=out", "--pass-if=equal", status=1) == comparison[1]
    assert export_of("out") == export_of(comparison[0])


def test_identical_bots_never_differ_and_are_called_equal():
    result = compared("random", "random", "--against=random", "--margin=40")

    assert (result["verdict"], result["difference"], result["deals_differing"]) == ("equal", 0, 0)
    assert -40 <= result["low"] < 0 < result["high"] <= 40
    assert result["opponents"] == ["random-3", "random-4", "random-5"]


def test_fines_count_and_the_cap_leaves_it_undecided():
    clumsy, shy = write_bot("clumsy.py", "def bid(self, turn):\n    1 / 0"), write_bot("shy.py", "")
    result = compared(clumsy, shy, "--deals=8", "--out=out")

    assert (result["verdict"], result["deals"], result["difference"]) == ("undecided", 8, -300)
    with closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute("DELETE FROM stretches")
        database.execute("INSERT INTO ending VALUES (0)")
    assert "should not have stopped" in error_of("verify", "out", status=1)
    assert Path("out/logs/clumsy.log").exists()


def test_within_goes_on_past_the_verdict_and_ends_alike_whatever_the_jobs_and_after_a_stop(comparison):
    result = compared("steady", "random", "--within=60", "--jobs=2", "--out=out")

    assert (result["verdict"], result["within"], result["is_complete"]) == ("better", 60, True)
    assert result["deals"] > comparison[1]["deals"]
    assert 50 < max(result["difference"] - result["low"], result["high"] - result["difference"]) <= 60
    run_arena("verify", "out")
    assert "known to within ±60, as asked" in Path(run_arena("report", "out").stdout.strip()).read_text("utf-8")

    with closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute("DELETE FROM stretches WHERE first > 0")
        database.execute("DELETE FROM ending")
    assert "not complete" in run_arena("standings", "out").stdout
    assert json.loads(run_arena("resume", "out", "--jobs=1", "--format=json").stdout) == result


def test_a_cap_that_comes_first_is_named_and_one_figure_has_one_interval_and_its_own_colour():
    bidder = light_bidder()
    shy = write_bot("shy.py", "")
    options = ("--against", shy, "--within=1", "--deals=48", "--seed=1", "--out=out")
    printed = run_arena("compare", bidder, shy, *options).stdout
    page = Path(run_arena("report", "out").stdout.strip()).read_text("utf-8")

    assert printed.startswith("bidder is worse than shy.")
    assert re.search(r"The cap came first: the difference is known to within ±[\d.]+, and not ±1\.", printed)
    assert len(set(whole := re.findall(r"\S+ to -[\d.]*\d", printed))) == 1 < len(whole)
    assert set(re.findall(r'class="plot (\w*)', page)) == {"loss"}


def test_a_copy_is_called_by_the_name_that_was_typed():
    with Path(light_bidder("mine"), "bot.toml").open("a") as manifest:
        manifest.write('\nname = "mine"')
    for copy in ("old", "backup/mine"):
        shutil.copytree("mine", copy)
    result = compared("mine@x=1", "old/", "--against=backup/mine", "--deals=4")

    assert (result["new"], result["old"], result["opponents"][0]) == ("mine@x=1", "old", "backup_mine")
