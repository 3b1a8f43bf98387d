"""That cost grows no faster than the work, from 100,000 deals to a million."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil

from arena.limits import MB
from benchmarks.harness import ARENA, BOTS, seconds_of, use_two_cores


def watched(*arguments: object) -> tuple[float, float]:
    """A command's seconds, and the most megabytes that its own process held."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([*ARENA, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(OSError, IndexError):
                peak = int(Path(f"/proc/{run.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
            time.sleep(0.05)
    if run.returncode:
        sys.exit(f"arena {arguments[0]} failed.")
    return time.perf_counter() - began, peak / MB


@click.command()
@click.option("--deals", default=1_000_000, show_default=True)
def main(deals: int) -> None:
    use_two_cores()
    match = ("match", *[BOTS / "trivial.py"] * 4, "--sandbox=bubblewrap")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # One on each side, since a machine's pace drifts.
        before = watched(*match, f"--deals={deals // 10}", f"--out={folder / 'before'}")[0]
        seconds, megabytes = watched(*match, f"--deals={deals}", f"--out={folder / 'long'}")
        after = watched(*match, f"--deals={deals // 10}", f"--out={folder / 'after'}")[0]
        size = sum(path.stat().st_size for path in (folder / "long").rglob("*")) / deals
        standings = seconds_of("standings", folder / "long")
        exports = [watched("export", folder / run)[1] for run in ("before", "long")]
    growth = 2 * seconds / (before + after)
    print(f"{deals:,} deals took {seconds:.0f} s, which is {growth:.1f} times a tenth as many (target 11).")
    print(f"The coordinator held {megabytes:.0f} MB (target 300), and stored {size:.0f} bytes a deal (target 150).")
    print(f"standings took {standings:.2f} s (target 1).")
    print(f"export held {exports[1]:.0f} MB, and {exports[0]:.0f} for a tenth as many.")
    sys.exit(growth > 11 or megabytes > 300 or size > 150 or standings > 1)


if __name__ == "__main__":
    main()
