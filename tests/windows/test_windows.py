"""A Windows Python that has the arena from its wheel, under Wine. `make test-windows` sets it up."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import requests
from hosts import PASSWORD, Live, Visitor
from support import PATIENCE, folder_of, is_alive, light_bidder, run_arena, wait_for, wait_for_line, write_bot

pytestmark = [pytest.mark.slow, pytest.mark.windows]
TRUSTED = ("--sandbox=none", "--jobs=1")
LINGERS = """
import subprocess
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)", os.environ["MARK"]], creationflags=8)
print("started", flush=True)
"""


def command(*arguments):
    return [os.environ["ARENA_WINE"], "-m", "arena.cli", *map(str, arguments)]


def on_windows(*arguments, status=0, input=""):
    """Its output, as the bytes that it wrote, and its messages."""
    run = subprocess.run(command(*arguments), capture_output=True, input=input.encode(), timeout=PATIENCE)
    run.stdout, run.stderr = run.stdout.decode(), run.stderr.decode()
    assert run.returncode == status, run.stderr
    assert "Traceback" not in run.stderr
    return run


def faults_in(folder):
    lines = map(json.loads, on_windows("export", folder).stdout.splitlines())
    return [fault["kind"] for line in lines for fault in line["faults"]]


def marked(mark):
    """Wine's processes are the machine's too."""
    found = psutil.process_iter(["environ"])
    return [each for each in found if (each.info["environ"] or {}).get("MARK") == mark and is_alive(each)]


def test_a_round_robin_has_the_same_export_as_on_linux():
    (wheel,) = Path(os.environ["ARENA_WINE"]).with_name("wheel").iterdir()
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target=installed", wheel], check=True)
    on_windows("new", "zoë")
    field = ("round-robin", "zoë", light_bidder(), "steady", "learned", "--deals=16", "--seed=1", "--variant=goulash")
    from_wheel = {"env": {"PYTHONPATH": str(Path("installed").resolve())}}

    table = on_windows(*field, *TRUSTED, "--out=on windows", "--format=csv")
    expected = run_arena(*field, "--out=linux", "--format=csv", **from_wheel).stdout

    assert 'arena report "on windows"' in table.stderr
    assert table.stdout.splitlines() == expected.splitlines()
    assert on_windows("export", "on windows").stdout == run_arena("export", "linux", **from_wheel).stdout
    run_arena("verify", "on windows")


def test_an_archive_is_opened_in_a_capped_process():
    """Wine takes the caps, but does not enforce them."""
    on_windows("new", "zoë")
    archive = Path(shutil.make_archive("zoë", "gztar", base_dir="zoë")).name
    Path("cut.tgz").write_bytes(Path(archive).read_bytes()[:-30])

    assert "passed" in on_windows("check", archive, "--sandbox=none").stdout
    assert "is damaged" in on_windows("check", "cut.tgz", "--sandbox=none", status=2).stderr


@pytest.mark.matrix
class TestEveryCommand:
    def test_an_authors_loop(self):
        on_windows("new", "mine")

        assert "ok  python" in on_windows("doctor", status=1).stdout
        assert "WSL 2" in on_windows("check", "mine", status=1).stderr
        assert "passed" in on_windows("check", "mine", "--sandbox=none").stdout
        on_windows("match", "mine", "--deals=16", "--out=out", *TRUSTED)
        assert "mine" in on_windows("standings", "out").stdout
        assert "chooses" in on_windows("replay", "out", "--move=0", "--ask=mine", "--sandbox=none").stdout
        assert "mine" in on_windows("review", "out", "--coach=steady", "--minutes=0.01", *TRUSTED).stdout
        on_windows("report", "out")
        assert "mine" in Path("out/report/index.html").read_text()
        on_windows("verify", "out")
        assert "better" in on_windows("compare", "steady", "random", *TRUSTED).stdout
        assert (
            "solo" in on_windows("tune", "mine", "--parameter=solo=4..7.0", "--trials=2", "--deals=8", *TRUSTED).stdout
        )

    def test_a_league(self):
        on_windows("league", "add", "club", "steady", "random", light_bidder(), "--sandbox=none")
        on_windows("league", "run", "club", "--deals=32", "--jobs=1")

        assert "bidder" in on_windows("standings", "club").stdout
        on_windows("verify", "club")

    def test_a_person_plays(self):
        assert "Chips so far" in on_windows("play", "--deals=1", "--seed=1", input="1\r\n" * 30).stdout

        with Path("log").open("w") as log:
            game = subprocess.Popen(command("play", "--browser", "--no-open"), stdout=log, stderr=log)
        try:
            address = wait_for_line(r"http://127\S+", Path("log"), game)[0]
            assert "Solo Whist in a minute" in requests.get(address, timeout=PATIENCE).text
        finally:
            for process in psutil.Process(game.pid).children(recursive=True):
                process.kill()
            game.wait()

    def test_an_entrants_loop(self, bubblewrap, tmp_path):
        site = Live(tmp_path / "data")
        try:
            site.start().organiser(provisional_boards=8, settled_boards=8)
            Visitor(site, "ann", "/sign-up/")
            on_windows("new", "mine")
            on_windows("login", site.url, input=f"ann\r\n{PASSWORD}\r\n")

            assert "passed" in on_windows("submit", "mine", "--team=Aces").stdout
            wait_for(lambda: json.loads(on_windows("submissions", "--format=json").stdout)["matches"])
            assert "Aces" in on_windows("standings").stdout
            on_windows("logs")
            on_windows("verify", on_windows("download").stdout.strip())
            on_windows("logout")
        finally:
            site.stop()

    def test_hosting_says_what_it_needs(self):
        assert re.fullmatch(r"Error: hosting needs Linux.*\n", on_windows("serve", "--data=site", status=1).stderr)


@pytest.mark.matrix
class TestBots:
    @pytest.mark.parametrize(
        ("play", "kind"),
        [("while True: pass", "timeout"), ("time.sleep(300)", "timeout"), ("os._exit(3)", "crash")],
    )
    def test_the_clock_runs_and_a_fault_is_fined(self, play, kind):
        bot = write_bot("bad.py", f"def play(self, turn):\n    {play}")

        on_windows("match", bot, *[light_bidder()] * 3, "--deals=4", "--bank-seconds=0.5", "--out=out", *TRUSTED)

        assert faults_in("out") == [kind] * 4

    def test_one_is_built_and_one_that_cannot_start_says_why(self):
        make = "open('made.py', 'w').write('from arena.sdk import *; serve(Bot())')"
        files = {"bot.toml": 'build = "python make.py"\r\nrun = "python made.py"', "requirements.txt": "numpy\r\n"}
        missing = folder_of({"bot.toml": 'runtime = "system"\nrun = "./bot"'}, "missing")

        assert "passed" in on_windows("check", folder_of(files | {"make.py": make}), "--sandbox=none").stdout
        assert "No such file" in on_windows("check", missing, "--sandbox=none", status=1).stderr

    def test_no_process_outlives_a_run_that_ends_or_is_killed_and_that_run_resumes(self, monkeypatch, tmp_path):
        bot, mark = write_bot("lingers.py", "", before=LINGERS), tmp_path.name
        on_windows("--help")
        monkeypatch.setenv("MARK", mark)

        on_windows("match", bot, "--deals=4", "--out=ended", *TRUSTED)
        assert "started" in Path("ended/logs/lingers.log").read_text()
        wait_for(lambda: not marked(mark))

        with Path("log").open("w") as log:
            run = subprocess.Popen(command("match", bot, "--deals=4000", "--out=out", *TRUSTED), stderr=log, stdout=log)
        wait_for_line("Playing", Path("log"), run)
        assert "another process is playing" in on_windows("resume", "out", status=1).stderr
        wait_for(lambda: any(mark in each.cmdline() for each in marked(mark)))
        for process in marked(mark):
            if "arena.cli" in process.cmdline():
                process.kill()
        run.wait()
        wait_for(lambda: not marked(mark))

        on_windows("resume", "out")
        assert on_windows("export", "out").stdout.count("\n") == 4000
        assert "4,000 deals" in on_windows("verify", "out").stdout
