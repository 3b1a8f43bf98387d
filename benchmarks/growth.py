"""An author's tools, each at a usual size and at ten times that. None may take more than twelve times as long."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ARENA, use_two_cores

MOST_GROWTH = 12
_STEPS = """
from arena.training import VectorEnv
deals = VectorEnv({})
masks = deals.reset()[1]
for _ in range(100):
    masks = deals.step(masks.argmax(axis=1))[1]
"""
_EXAMPLES = "from arena.training import read_examples; [0 for _ in read_examples('run')]"


def _steps(times: int) -> dict[str, list[str]]:
    """In order, since each may use what those before it made. The names give the usual sizes."""
    field = [f"steady@solo={4 + number / 1000}" for number in range(10 * times)]
    commands = {
        "match, 4,000 deals": ["match", "mine", f"--deals={4000 * times}", "--out=run"],
        "report on that": ["report", "run"],
        "compare, to a cap of 400 deals": ["compare", "mine@solo=6", "mine", f"--deals={400 * times}"],
        "tune, 4 trials of 400 deals": ["tune", "mine", "--parameter=solo=5..8", f"--deals={400 * times}"],
        "--boards, from 4,000 export lines": ["match", "mine", "--boards=run.jsonl", "--deals=4"],
        "league add, 10 bots": ["league", "add", "club", *field],
        "league run, 4,000 deals": ["league", "run", "club", f"--deals={4000 * times}"],
        "report on that league": ["report", "club"],
        "cases, 1,000": ["cases", f"--count={1000 * times}"],
    }
    return {name: [*ARENA, *arguments] for name, arguments in commands.items()} | {
        "read_examples, 4,000 deals": [sys.executable, "-c", _EXAMPLES],
        "VectorEnv, 100 steps of 4,096": [sys.executable, "-c", _STEPS.format(4096 * times)],
    }


def _timed(times: int) -> dict[str, float]:
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([*ARENA, "new", "mine"], cwd=folder, capture_output=True, check=True)
        for name, command in _steps(times).items():
            if name.startswith("--boards"):
                Path(folder, "run.jsonl").write_bytes(subprocess.check_output([*ARENA, "export", "run"], cwd=folder))
            began = time.perf_counter()
            if (run := subprocess.run(command, cwd=folder, capture_output=True, text=True)).returncode:
                sys.exit(run.stderr)
            seconds[name] = time.perf_counter() - began
    return seconds


def main() -> None:
    use_two_cores()
    usual, large = _timed(1), _timed(10)
    for name in usual:
        print(f"{name:36}{usual[name]:6.1f} s {large[name]:6.1f} s")
    sys.exit(any(large[name] > MOST_GROWTH * usual[name] for name in usual))


if __name__ == "__main__":
    main()
