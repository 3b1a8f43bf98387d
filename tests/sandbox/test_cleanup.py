import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

# This script acts as a worker that is told to exit just after a start has noted its first clean-up task, and prints
# that task's target. The race is run in its worst order: the exit goes as far as it can, and only then the start.
TOLD_TO_EXIT = """
import os, sys, threading
from support import block_of
from arena.sandbox import cleanup
from arena.sandbox.choice import choose_sandbox

sandbox = choose_sandbox(sys.argv[1], [])[0]
block = block_of(dict.fromkeys("abcd", "random"), 1, sandbox=sandbox)
start = lambda: sandbox.start(block.programs["a"], block.conditions.limits, block.conditions.output("a"))
start().stop()

def finish():
    cleanup.finish()
    finisher_is_done_or_waiting.set()

def leave():
    finisher.join()
    os._exit(0)

class WatchedLock:
    def acquire(self):
        if lock.acquire(blocking=False):
            return
        if threading.current_thread() is finisher:
            finisher_is_done_or_waiting.set()
            lock.acquire()
        else:
            leave()  # The start would wait for ever, so it has made all that it will.

    __enter__ = acquire

    def __exit__(self, *error):
        lock.release()

def tell_and_finish(*words):
    cleanup._tell = tell
    tell(*words)
    print(words[-1], flush=True)
    finisher.start()
    finisher_is_done_or_waiting.wait()

finisher, finisher_is_done_or_waiting = threading.Thread(target=finish), threading.Event()
lock, cleanup._lock = cleanup._lock, WatchedLock()
tell, cleanup._tell = cleanup._tell, tell_and_finish
start()
leave()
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
