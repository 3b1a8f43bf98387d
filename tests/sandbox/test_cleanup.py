import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

# Does as a worker whose coordinator goes just after the first task of a start is noted, and prints that task.
TOLD_TO_EXIT = """
import os, sys, threading, time
from support import block_of
from arena.sandbox import cleanup
from arena.sandbox.choice import choose_sandbox

sandbox = choose_sandbox(sys.argv[1], [])[0]
block = block_of(dict.fromkeys("abcd", "random"), 1, sandbox=sandbox)
start = lambda: sandbox.start(block.programs["a"], block.conditions.limits, block.conditions.output("a"))
start().stop()

def leave():
    cleanup.finish()
    time.sleep(2)
    os._exit(0)

def tell_and_leave(*words, tell=cleanup._tell):
    cleanup._tell = tell
    tell(*words)
    print(words[-1], flush=True)
    threading.Thread(target=leave).start()
    time.sleep(1)

cleanup._tell = tell_and_leave
start()
"""


def begun_while_leaving(sandbox):
    command = [sys.executable, "-c", TOLD_TO_EXIT, sandbox]
    return subprocess.run(command, cwd=ROOT / "tests", stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


@pytest.mark.parametrize("sandbox", ["none", "bubblewrap"])
def test_an_exit_in_the_middle_of_a_start_leaves_no_folder_or_cgroup(sandbox, request):
    if sandbox == "bubblewrap":
        request.getfixturevalue(sandbox)

    assert not Path(begun_while_leaving(sandbox)).exists()


@pytest.mark.slow
def test_an_exit_in_the_middle_of_a_start_leaves_no_container(docker):
    from arena.sandbox.docker_engine import engine

    name = begun_while_leaving("docker")

    assert name.startswith("arena-")
    assert engine().containers(all=True, filters={"name": name}) == []
