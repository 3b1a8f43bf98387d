"""Finished work is never lost or counted twice, whichever process is killed, whenever."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support import PATIENCE, error_of, export_of, light_bidder, run_arena, running, wait_for, write_bot

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("resuming")]

# The real command, with blocks so short that this run needs several.
SHORTEN = "import runpy, arena.tournament.backlog as backlog; backlog.MAX_BOARDS = 12"
ARENA = [sys.executable, "-P", "-c", f"{SHORTEN}; runpy.run_module('arena.cli', run_name='__main__')"]
RUN = ("round-robin", "mine.py", *["bidder"] * 11, "--matches=9", "--deals=16", "--seed=6", "--jobs=1")
RANDOM = "def bid(self, turn):\n    time.sleep(0.03)\n    return turn.rng.choice(turn.legal[:3])"


def write_field(folder):
    write_bot(folder / "mine.py", RANDOM)
    light_bidder(folder / "bidder")


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    write_field(folder)
    run_arena(*RUN, "--out=out", cwd=folder)
    return export_of(folder / "out")


def start(*arguments):
    return subprocess.Popen([*ARENA, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def started_run():
    write_field(Path())
    run = start(*RUN, "--out=out")
    wait_for(lambda: Path("out/run.json").exists() and running("bot.py", run))
    return run


def stored():
    with closing(sqlite3.connect("out/results.sqlite", timeout=60)) as database:
        return set(database.execute("SELECT rowid, * FROM stretches"))


def test_a_run_that_is_killed_again_and_again_comes_out_the_same(uninterrupted):
    def has_a_worker():
        return running("arena.execution.worker", run)

    def has_a_bot_at_play():
        return any(worker.children() for worker in has_a_worker())

    run = started_run()
    # It is killed just after a block is stored, then as it starts up, and then in the middle of a block.
    for moment in (stored, has_a_worker, has_a_bot_at_play):
        wait_for(moment)
        before = stored()
        run.kill()
        run.communicate()
        assert stored() >= before
        run = start("resume", "out", "--jobs=3")
    run.communicate()

    assert export_of("out") == uninterrupted
    assert sorted(path.name for path in Path("out").iterdir()) == ["bots", "logs", "results.sqlite", "run.json"]
    assert "already complete" in run_arena("resume", "out").stderr


def test_ctrl_c_prints_the_command_that_goes_on_though_the_source_and_the_cache_have_changed(uninterrupted):
    run = started_run()
    # Held still, or on a busy machine it might finish first.
    run.send_signal(signal.SIGSTOP)
    assert "another process is playing" in error_of("resume", "out", status=1)
    so_far = json.loads(run_arena("standings", "out", "--format=json").stdout)
    run.send_signal(signal.SIGINT)
    run.send_signal(signal.SIGCONT)

    assert "    arena resume out\n" in run.communicate()[1]
    assert run.returncode == 130
    assert so_far["deals"] < so_far["deals_planned"]
    write_bot("mine.py", "")
    run_arena("resume", "out", env={"ARENA_CACHE": "another-cache"})
    assert export_of("out") == uninterrupted


def test_a_full_disk_loses_nothing(uninterrupted, bubblewrap):
    write_field(Path())
    Path("disk").mkdir()
    # A disk of 2 MB that only this shell sees. It is filled once the first block is stored.
    script = """
        "$@" --out=disk/out 2>errors & until ls disk/out/logs/*.log; do sleep 0.01; done
        head -c 2000000 /dev/zero >disk/filler; head -c 200000 /dev/zero >>disk/filler; wait $!; echo $? >status
        cp -r disk/out out
    """
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", Path("disk").resolve()]
    subprocess.run(
        [*small, "sh", "-c", script, "sh", *ARENA, *RUN, "--sandbox=none"], timeout=PATIENCE, capture_output=True
    )

    assert Path("status").read_text() == "1\n"
    assert "arena resume disk/out" in Path("errors").read_text()
    assert "cannot write to disk/out" in Path("errors").read_text()
    run_arena("resume", "out")
    assert export_of("out") == uninterrupted


def test_a_folder_from_elsewhere_cannot_ask_for_no_sandbox(bubblewrap):
    run_arena("match", *[light_bidder()] * 4, "--deals=4", "--sandbox=none", "--out=out")
    with closing(sqlite3.connect("out/results.sqlite")) as database, database:
        database.execute("DELETE FROM stretches")
    shutil.copytree("out", "sent")

    assert "Sandbox: none" in run_arena("resume", "out", "--sandbox=auto").stderr
    for _ in range(2):
        run = run_arena("resume", "sent", "--sandbox=auto", env={"ARENA_CACHE": "theirs"})
        assert "Sandbox: bubblewrap" in run.stderr
        with closing(sqlite3.connect("sent/results.sqlite")) as database, database:
            database.execute("DELETE FROM stretches")
