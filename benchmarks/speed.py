"""Deals per second in a sandboxed match, as a multiple of the bare gRPC loop's on the same two cores."""

import os
import sys
from statistics import median

import click

from benchmarks import bare_grpc
from benchmarks.harness import BOTS, timed_run

TARGET = 15


def match_rate(deals: int) -> float:
    bots = [BOTS / "trivial.py"] * 4
    seconds, table = timed_run("match", *bots, "--deals", deals, "--jobs", 2, "--sandbox", "bubblewrap")
    if table["deals"] != deals or any(row["faults"] for row in table["standings"]):
        sys.exit(f"The match did not go as it should: {table}")
    return deals / seconds


@click.command()
@click.option("--deals", default=20_000, show_default=True)
@click.option("--runs", default=5, show_default=True)
def main(deals: int, runs: int) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    bare, arena = [], []
    for run in range(1, runs + 1):
        bare.append(bare_grpc.deals_per_second())
        arena.append(match_rate(deals))
        print(f"run {run}: bare loop {bare[-1]:6.1f} deals/s, arena {arena[-1]:7.1f} deals/s")
    ratio = median(arena) / median(bare)
    print(f"median: bare loop {median(bare):6.1f} deals/s, arena {median(arena):7.1f} deals/s")
    print(f"The arena plays {ratio:.1f} times as many deals a second. The target is {TARGET}.")
    sys.exit(ratio < TARGET)


if __name__ == "__main__":
    main()
