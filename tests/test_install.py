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


def test_an_arena_installed_from_a_wheel_or_from_git_plays_a_round_robin():
    run(sys.executable, "-m", "venv", "env")
    for name, source in {"wheel": wheel(), "git": f"git+{ROOT.as_uri()}"}.items():
        run("env/bin/pip", "install", "--no-compile", source)
        run("env/bin/arena", "new", name)
        table = run("env/bin/arena", "round-robin", name, "random", *["steady"] * 3, "--deals=8", "--format=json")
        run("env/bin/pip", "uninstall", "--yes", "solo-whist-arena")

        assert [(row["deals"], row["faults"]) for row in json.loads(table)["standings"]] == [(32, 0)] * 5
