import re
import shutil
from pathlib import Path

from staged import SEED, plan_of, played, stored
from support import error_of, run_arena, write_bot

from arena.execution.jobs import Outcome
from arena.referee.chunks import pack
from arena.referee.records import BotStats, Fault, FirstFault
from arena.report.html import replay_files
from arena.report.html.folder import write_report
from arena.results.store import Results
from arena.rules import Seat


def text_of(folder):
    return {path.name: path.read_text() for path in Path(folder, "report").rglob("*.*")}


def test_a_report_stands_alone_and_replaces_the_last(finished_run):
    shutil.copytree(finished_run.folder, "out")
    run_arena("report", "out")
    Path("out/report/stale.html").touch()

    assert run_arena("report", "out").stdout == "out/report/index.html\n"

    files = text_of("out")
    assert "stale.html" not in files
    assert not list(Path("out").glob(".report*"))
    assert "every board played: 100" in files["replays.html"]
    assert "ZeroDivisionError" in files["bot-2.html"]
    for page in Path("out/report").glob("*.html"):
        assert not re.search(r"<style|\sstyle=|<script(?! src)|\son\w+=", files[page.name])
        for target in re.findall(r'(?:href|src)="([^"#]*)', files[page.name]):
            assert (page.parent / target).is_file(), target


def test_a_run_in_progress_or_not_begun_says_so_and_keeps_its_seed():
    plan = plan_of("abcde", 10)
    for folder, boards in ("empty", []), ("begun", [played(plan, 1, 3)]):
        stored(Path(folder), plan, boards)

        assert "not complete" in run_arena("report", folder).stderr

        files = text_of(folder)
        assert f"not complete: {4 * len(boards)} of 200 deals" in files["index.html"]
        assert not any(SEED in text or "/private" in text for text in files.values())


def test_replays_are_bounded_but_an_asked_board_is_always_there(monkeypatch):
    plan = plan_of("abcd", 60)
    stored(Path("out"), plan, [played(plan, 0, number, note="wordy " * 30) for number in range(60)])
    monkeypatch.setattr(replay_files, "MAX_BYTES", 200_000)

    with Results(Path("out")) as results:
        write_report(results)
        before = text_of("out")
        missing = next(number for number in range(60) if f'"board":{number},' not in before["index.js"])
        write_report(results, [(0, missing)])

    assert len(before["0.js"]) < 201_000
    assert "of the 60 boards" in before["replays.html"]
    assert all("replays.html#" in before[f"bot-{entry}.html"] for entry in range(4))
    assert f'"board":{missing},' in text_of("out")["index.js"]


def test_a_comparison_shows_its_verdict_and_the_boards_that_differed():
    run_arena("compare", write_bot("shy.py", ""), "steady", "--deals", 48, "--seed", "test", "--out", "out")
    printed = run_arena("standings", "out").stdout

    run_arena("report", "out")

    files = text_of("out")
    assert f"<h1>{printed.splitlines()[0]}</h1>" in files["index.html"]
    boards = re.findall(r"(?m)^ *(\d+) +[NESW] ", printed)
    assert boards
    assert re.findall(r"replays.html#match=0&amp;board=(\d+)", files["index.html"]) == boards
    assert '"label":"Old"' in files["0.js"]


def test_mistakes_are_explained_and_destroy_nothing():
    stored(Path("out"), plan := plan_of("abcd", 1), [played(plan, 0, 0)])
    run_arena("report", "out")

    assert "MATCH:BOARD" in error_of("report", "out", "--board", "7")
    assert "no board 0:7" in error_of("report", "out", "--board", "0:7")
    assert Path("out/report/index.html").is_file()

    shutil.rmtree("out/report")
    Path("out/report").mkdir()
    Path("out/report/thesis.txt").touch()
    assert "move it away" in error_of("report", "out")
    assert Path("out/report/thesis.txt").is_file()


def test_a_link_to_a_fault_or_a_worst_board_names_its_goulash():
    plan = plan_of("abcd", 1, ["goulash"])
    board = played(plan, 0, 0, ["pass pass pass pass solo"] * 4)
    fourth_pass = Fault(3, Seat.W, "error", substituted=True)
    board = board._replace(deals=(board.deals[0]._replace(faults=(fourth_pass,)), *board.deals[1:]))
    with Results.create(Path("out"), plan) as results:
        stats = BotStats(first_fault=FirstFault(0, 0, 0, "error", "raised an error", ""))
        results.add(Outcome(list(pack([board])), {"d": stats}, {}))
        page = (write_report(results).parent / "bot-3.html").read_text()

    assert "rotation=0&amp;move=4&amp;goulash=0" in page
    assert "move=4&amp;goulash=1&amp;mark=" in page
