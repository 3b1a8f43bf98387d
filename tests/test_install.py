"""The arena as a user gets it: installed somewhere other than the checkout."""

import json
import subprocess
import sys

import pytest
from support import ROOT

pytestmark = pytest.mark.slow


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_it_plays(arena):
    run(arena, "new", "mine")
    table = run(arena, "round-robin", "mine", "random", *["steady"] * 3, "--deals=8", "--jobs=1", "--format=json")

    assert [(row["deals"], row["faults"]) for row in json.loads(table)["standings"]] == [(32, 0)] * 5


def test_an_arena_installed_from_a_wheel_plays_a_round_robin(installed):
    check_it_plays(installed / "env/bin/arena")


@pytest.mark.matrix
def test_so_does_one_installed_from_git():
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", "--no-compile", f"git+{ROOT.as_uri()}")
    check_it_plays("env/bin/arena")
