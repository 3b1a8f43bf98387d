"""The wall time of everyday commands, beside an earlier release in the same run."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import click

from benchmarks.harness import ARENA, BOTS, use_two_cores

DEALS = 100_000
TRIVIAL = [str(BOTS / "trivial.py")] * 4
COMMANDS = {
    "--help": (["--help"], 9),
    "match, a new Python kit": (["match", "mine"], 9),
    "match, four trivial bots": (["match", *TRIVIAL], 9),
    "standings": (["standings", "long"], 9),
    "replay": (["replay", "long"], 9),
    "export": (["export", "long"], 3),
    "verify, the folder": (["verify", "long"], 3),
    "verify, its export": (["verify", "long.jsonl"], 3),
}
"""Each with the number of times that it is run."""
TARGETS = {"match, a new Python kit": 2.9 / 1.5, "export": 3, "verify, its export": 3}
"""How many times as soon as the first release."""


def _seconds(command: list[str], folder: str) -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


@click.command()
@click.argument("release", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(release: Path) -> None:
    """RELEASE is a checkout in which `make install` has been run."""
    use_two_cores()
    earlier, has_missed = [str(release / ".venv/bin/arena")], False
    with tempfile.TemporaryDirectory() as folder:
        _seconds([*earlier, "new", "mine"], folder)
        _seconds([*ARENA, "check", "mine"], folder)
        _seconds([*earlier, "match", *TRIVIAL, f"--deals={DEALS}", "--out=long"], folder)
        Path(folder, "long.jsonl").write_bytes(subprocess.check_output([*ARENA, "export", "long"], cwd=folder))
        for name, (arguments, runs) in COMMANDS.items():
            pairs = [[_seconds([*arena, *arguments], folder) for arena in (earlier, ARENA)] for _ in range(runs)]
            then, now = map(median, zip(*pairs, strict=True))
            print(f"{name:26}{then:6.2f} s then {now:6.2f} s now {then / now:5.1f} times as soon", flush=True)
            has_missed |= then / now < TARGETS.get(name, 0)
    sys.exit(int(has_missed))


if __name__ == "__main__":
    main()
