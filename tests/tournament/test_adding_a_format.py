"""The recipe "Adding a format" in docs/architecture.md, followed in a copy of the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from support import PATIENCE, light_bidder, run_arena

import arena
from arena.bots.bundled import shipped

FORMAT = """
from arena.tournament.formats.round_robin import RoundRobin


class OneByOne(RoundRobin):
    def block_size(self):
        return 1

    def store(self, job, result):
        super().store(job, result)
        with open("blocks.txt", "a") as blocks:
            print(result.boards, file=blocks)
"""
FUNCTION = """

def one_by_one(bots, boards, folder, machine, observer):
    with prepared(field_of(bots, Settings(), machine, observer), folder, machine, observer) as ready:
        entries, sandbox = entries_of(ready.field), ready.field.sandbox
        plan = Plan.of(Settings(), entries, [(0, 1, 2, 3)], boards, new_seed(), sandbox, kind=Kind.ONE_BY_ONE)
        with Results.create(folder, plan) as results:
            return play_plan(results, ready, "Playing the boards one by one", observer)
"""
STOPPED_AFTER_ONE_BLOCK = """
from pathlib import Path
from arena.tournament import Machine, Observer, runs

class Stopper(Observer):
    def progress(self, deals):
        if Path("blocks.txt").exists():
            raise SystemExit

runs.one_by_one(["bidder"] * 4, 3, Path("out"), Machine(sandbox="none", jobs=1), Stopper())
"""


def insert(path, after, line):
    before, found, rest = path.read_text(encoding="utf-8").partition(after)
    assert found
    path.write_text(before + found + line + rest, encoding="utf-8")


def package_with_the_format():
    """Return the folder that holds the copy."""
    package = shutil.copytree(Path(arena.__file__).parent, Path("copy/arena"), ignore=shutil.ignore_patterns("site"))
    for name in ("sample_bots", "proto"):
        shutil.copytree(shipped(name), package / name, dirs_exist_ok=True)
    formats = package / "tournament/formats"
    insert(package / "results/plan.py", 'ROUND_ROBIN = "round_robin"\n', '    ONE_BY_ONE = "one_by_one"\n')
    (formats / "one_by_one.py").write_text(FORMAT)
    row = '    Kind.ONE_BY_ONE: "arena.tournament.formats.one_by_one:OneByOne",\n'
    insert(formats / "__init__.py", "FORMATS = {\n", row)
    with (package / "tournament/runs.py").open("a") as runs:
        runs.write(FUNCTION)
    return package.parent.resolve()


def test_a_new_format_is_resumed_by_its_own_class_and_then_reported_and_verified(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(package_with_the_format()))
    light_bidder()
    subprocess.run([sys.executable, "-P", "-c", STOPPED_AFTER_ONE_BLOCK], check=True, timeout=PATIENCE)
    assert Path("blocks.txt").read_text().split() == ["1"]

    resumed = json.loads(run_arena("resume", "out", "--jobs=1", "--format=json").stdout)
    run_arena("report", "out")

    assert Path("blocks.txt").read_text().split() == ["1", "1", "1"]
    assert [row["deals"] for row in resumed["standings"]] == [12] * 4
    assert "bidder" in Path("out/report/index.html").read_text(encoding="utf-8")
    assert "Verified 12 deals" in run_arena("verify", "out").stdout
