"""The arena as a user gets it: installed somewhere other than the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

pytestmark = pytest.mark.slow


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel():
    run("env/bin/pip", "wheel", "--no-deps", "--wheel-dir", "dist", ROOT)
    return next(Path("dist").glob("*.whl"))


def git_url():
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_arena_plays_a_round_robin(source):
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--no-compile", source())
    run("env/bin/arena", "new", "mine")
    table = run(
        "env/bin/arena", "round-robin", "mine", "random", "steady", "steady", "steady", "--deals=8", "--format=json"
    )

    assert [(row["deals"], row["faults"]) for row in json.loads(table)["standings"]] == [(32, 0)] * 5
