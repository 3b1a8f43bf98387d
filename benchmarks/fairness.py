"""That an honest bot is never charged on a busy machine, and that a bad one costs the referee little."""

import subprocess
import sys
import time
from contextlib import ExitStack

import click

from arena.bots.builder import Builder
from arena.bots.failures import BotFailure
from arena.bots.snapshot import take_snapshot
from arena.limits import MB, Limits
from arena.protocol.writing import write_request
from arena.referee.bot_process import BotProcess, Conditions
from arena.referee.clock import Clock
from arena.referee.records import BotStats
from arena.referee.watchdog import Watchdog
from arena.rules import STANDARD
from arena.sandbox.choice import choose_sandbox
from benchmarks.harness import BOTS, peak_megabytes, timed_run


def false_faults(deals: int, sandbox: str) -> int:
    with ExitStack() as load:
        for _ in range(2):
            spinner = load.enter_context(subprocess.Popen(["timeout", "7200", "sh", "-c", "while :; do :; done"]))
            load.callback(spinner.terminate)
        bots = [BOTS / "half_clock.py", *[BOTS / "trivial.py"] * 3]
        _, table = timed_run(
            "match", *bots, "--deals", deals, "--decision-ms", 4, "--bank-seconds", 0.4, "--sandbox", sandbox
        )
    return sum(row["faults"] for row in table["standings"])


def failed_call(method: str, sandbox: str) -> tuple[float, str]:
    """The seconds from calling failing.py to knowing why the call failed, and the kind of fault."""
    conditions = Conditions(STANDARD, Limits(), choose_sandbox(sandbox, [])[0])
    program = Builder(conditions.sandbox, Limits()).program(take_snapshot(str(BOTS / "failing.py"), 1))
    with Watchdog() as watchdog:
        session = BotProcess(program, conditions, conditions.output(""), BotStats(), watchdog)
        session.wait_until_ready()
        began = time.perf_counter()
        try:
            session.call(method, write_request([], 1), 1, Clock(Limits()).allowance(1, 1))
        except BotFailure as failure:
            return time.perf_counter() - began, failure.kind
    sys.exit("The call did not fail.")


@click.command()
@click.option("--deals", default=20_000, show_default=True)
@click.option("--sandbox", default="bubblewrap", show_default=True)
def main(deals: int, sandbox: str) -> None:
    slowest, kind = max(failed_call("Bid", sandbox) for _ in range(20))
    print(f"The slowest of 20 segfaults was noticed, as a {kind}, in {1000 * slowest:.0f} ms.")
    before = peak_megabytes()
    kind = failed_call("Play", sandbox)[1]
    print(f"A reply of {100 * MB:,} bytes was {kind}, and raised the peak by {peak_megabytes() - before:.0f} MB.")
    faults = false_faults(deals, sandbox)
    print(f"Using half of a 4 ms clock beside two spinning processes: {faults} faults in {deals:,} deals.")
    sys.exit(faults > 0 or slowest > 1)


if __name__ == "__main__":
    main()
