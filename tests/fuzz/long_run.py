"""`make fuzz`: each target at its full size, in a process of its own with capped memory, for as long as you like.

A case fails if it raises anything but a refusal, or takes a second or 100 MB more than its size needs. Linux only.
What an archive or a workbook costs its own capped process is not counted.
"""

import os
import re
import resource
import secrets
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import chdir, suppress
from pathlib import Path
from random import Random

import click

MB = 1024 * 1024
SPARE_SECONDS, SPARE_BYTES = 1, 100 * MB
# What a sound input needs for each megabyte, once it is unpacked.
SECONDS_PER_MB, BYTES_PER_BYTE = 0.1, 10
CAP_BYTES, CAP_SECONDS = 4096 * MB, 30


def memory(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measured(case, refusals):
    """The CPU seconds and the bytes that reading took."""
    # This resets the peak.
    Path("/proc/self/clear_refs").write_text("5")
    before, began = memory("VmRSS"), time.process_time()
    signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)
    try:
        with suppress(refusals):
            case.read()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - began, memory("VmHWM") - before


def fuzz(target, refusals, first, seconds):
    """Returns how many cases failed."""
    deadline, number, failures, worst = time.monotonic() + seconds, first, 0, (0, 0)
    while number == first or time.monotonic() < deadline:
        rng = Random(number)
        case = target(rng, scale=rng.choice([0.001, 0.001, 0.001, 0.03, 1]))
        # In case the cap on time ends this process.
        Path("case").write_text(str(number))
        try:
            took, used = measured(case, refusals)
            worst = max(worst[0], took), max(worst[1], used)
            is_slow = took > SPARE_SECONDS + SECONDS_PER_MB * case.size / MB
            is_large = used > SPARE_BYTES + BYTES_PER_BYTE * case.size
            problem = f"{took:.1f} s and {used // MB} MB for {case.size:,} bytes" if is_slow or is_large else ""
        except Exception:
            problem = traceback.format_exc(limit=-3)[-1500:]
        if problem:
            failures += 1
            print(f"FAILED {target.__name__} --first {number} --seconds 0: {problem!s}", flush=True)
        number += 1
    print(
        f"{target.__name__}: {number - first:,} cases, {failures} failed; at most {worst[0]:.2f} s, {worst[1] // MB} MB"
    )
    return failures


@click.command()
@click.argument("names", nargs=-1)
@click.option("--seconds", default=60.0, show_default=True, help="For each target.")
@click.option("--first", type=int, help="The number of the first case. Default: a random one.")
@click.option("--within", hidden=True, type=Path)
def main(names, seconds, first, within):
    from parsers import REFUSALS

    from arena.site.folder import DataFolder

    targets = {target.__name__: target for target in REFUSALS}
    if within:
        resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
        with chdir(within):
            os.environ["ARENA_CACHE"] = str(within / "cache")
            DataFolder(within).start_django()
            sys.exit(bool(fuzz(targets[names[0]], REFUSALS[targets[names[0]]], first, seconds)))
    first, statuses = secrets.randbelow(10**9) if first is None else first, []
    for name in names or targets:
        with tempfile.TemporaryDirectory() as folder:
            options = (f"--seconds={seconds}", f"--first={first}", f"--within={folder}")
            statuses.append(subprocess.run([sys.executable, __file__, name, *options]).returncode)
            if statuses[-1] < 0:
                print(f"FAILED {name} --first {Path(folder, 'case').read_text()} --seconds 0: stopped at the cap")
    sys.exit(any(statuses))


if __name__ == "__main__":
    main()
