import json
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import ARENA, SOLO_BIDDER, is_alive, light_bidder, run_arena, running, wait_for, write_bot

SLOW = SOLO_BIDDER + "\ndef play(self, turn):\n    time.sleep(0.003)\n    return turn.legal[0]"
TELLING = SLOW.replace("time.sleep(0.003)", "print('playing a card', flush=True); time.sleep(0.003)")


def busy_worker(coordinator):
    for worker in running("arena.execution.worker", coordinator):
        with suppress(psutil.NoSuchProcess):
            if len(worker.children()) >= 4:
                return worker
    return None


def start(*options, methods=SLOW):
    bots = (write_bot("slow.py", methods), *[light_bidder()] * 3)
    command = [*ARENA, "match", *bots, "--out", "out", "--format", "json", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_killed_workers_block_is_played_again_and_nobody_is_charged():
    with start("--deals", "32", "--jobs", "1") as coordinator:
        wait_for(lambda: busy_worker(coordinator)).kill()
        rows = json.loads(coordinator.communicate()[0])["standings"]

    assert {(row["deals"], row["faults"]) for row in rows} == {(32, 0)}
    run_arena("verify", "out")


@pytest.mark.slow
def test_a_referee_that_is_paused_for_five_seconds_charges_nobody():
    limits = ("--decision-ms", "4", "--bank-seconds", "0.1")
    with start("--deals", "128", "--jobs", "1", *limits, "--show-output", methods=TELLING) as coordinator:
        next(line for line in coordinator.stderr if "playing a card" in line)
        worker = wait_for(lambda: busy_worker(coordinator))
        worker.suspend()
        # This is the length of the pause under test.
        time.sleep(5)
        worker.resume()
        rows = json.loads(coordinator.communicate()[0])["standings"]

    assert {(row["deals"], row["faults"]) for row in rows} == {(128, 0)}


@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_coordinator(sandbox, blow, request):
    if sandbox == "bubblewrap":
        request.getfixturevalue(sandbox)
    with start("--deals", "4000", "--jobs", "2", "--sandbox", sandbox) as coordinator:
        wait_for(lambda: busy_worker(coordinator))
        family = psutil.Process(coordinator.pid).children(recursive=True)
        coordinator.send_signal(blow)
        errors = coordinator.communicate()[1]

    assert "Traceback" not in errors
    wait_for(lambda: not any(map(is_alive, family)))
    assert Path("out/run.json").exists()
