"""What the benchmarks share."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BOTS = Path(__file__).parent / "bots"
ARENA = [sys.executable, "-m", "arena.cli"]


def use_two_cores() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


def seconds_of(*arguments: object) -> float:
    """The wall time of any `arena` command."""
    began = time.perf_counter()
    subprocess.run([*ARENA, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def timed_run(*arguments: object) -> tuple[float, dict[str, Any]]:
    """The wall time of an `arena` command that plays, from launch to exit, and the JSON that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        command = [*ARENA, *map(str, arguments), "--out", folder, "--format", "json"]
        began = time.perf_counter()
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
    if run.returncode:
        sys.exit(run.stderr)
    return seconds, json.loads(run.stdout)


def peak_megabytes() -> float:
    """Of this process."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
