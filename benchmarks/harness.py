"""What the benchmarks share."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BOTS = Path(__file__).parent / "bots"


def timed_run(*arguments: object) -> tuple[float, dict[str, Any]]:
    """The wall time of an `arena` command that plays, from launch to exit, and the JSON that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "arena.cli", *map(str, arguments), "--out", folder, "--format", "json"]
        began = time.perf_counter()
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - began
    if run.returncode:
        sys.exit(run.stderr)
    return seconds, json.loads(run.stdout)


def peak_megabytes() -> float:
    """Of this process."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
