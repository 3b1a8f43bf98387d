"""The wall time from `arena compare` to a verdict, beside an earlier release on the same bots and boards."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmarks.harness import ARENA, use_two_cores

QUICK_TARGET, SLOW_TARGET = 3, 2
_BOT = """
import time
from bot import {base}, serve
from arena.sdk import Call

class Changed({base}):
    def bid(self, turn):
        call = super().bid(turn)
        return {bid}

    def play(self, turn):
        until = time.process_time() + {thought} if {thought} else 0
        while until and time.process_time() < until:
            pass
        card = super().play(turn)
        return {play}

serve(Changed())
"""


class Change(NamedTuple):
    """A small change to a bundled bot, as expressions in the `call` or `card` that it would have chosen."""

    name: str
    bot: str
    bid: str = "call"
    play: str = "card"
    thought: float = 0
    """Seconds for each card, in both versions."""


_NO_BARE_SOLO = "Call.PASS if call is Call.SOLO and Call.PROP not in turn.legal else call"
_SOMETIMES_RANDOM = "turn.rng.choice(turn.legal) if turn.seed % 20 == 0 else card"
CHANGES = [
    Change("the kit never bids solo", "python", bid="Call.PASS if call is Call.SOLO else call"),
    Change("the kit opens with its last card", "python", play="card if turn.played else turn.legal[-1]"),
    Change("steady bids no late solo", "steady", bid=_NO_BARE_SOLO),
    Change("steady plays 1 card in 20 at random", "steady", play=_SOMETIMES_RANDOM),
    Change("a slow steady bids no late solo", "steady", bid=_NO_BARE_SOLO, thought=0.001),
]


def _write_bot(change: Change, release: Path, folder: Path) -> Path:
    shutil.copytree(release / "sample_bots" / change.bot, folder)
    base = "Steady" if change.bot == "steady" else "Starter"
    (folder / "changed.py").write_text(_BOT.format(base=base, **change._asdict()))
    (folder / "bot.toml").write_text('run = "python changed.py"')
    return folder


def _timed(arena: list[str], bots: list[Path], seed: int) -> tuple[float, int]:
    """The seconds and the deals."""
    with tempfile.TemporaryDirectory() as out:
        command = [*arena, "compare", *map(str, bots), f"--seed={seed}", f"--out={out}", "--format=json"]
        began = time.perf_counter()
        run = subprocess.run(command, capture_output=True, check=True, cwd=out)
        return time.perf_counter() - began, json.loads(run.stdout)["deals"]


@click.command()
@click.argument("release", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--seeds", default=5, show_default=True)
def main(release: Path, seeds: int) -> None:
    """RELEASE is a checkout in which `make install` has been run."""
    use_two_cores()
    arenas, has_missed = ([str(release / ".venv/bin/arena")], ARENA), False
    for arena in arenas:
        subprocess.run([*arena, "check", "steady"], capture_output=True, check=True)
    for change in CHANGES:
        with tempfile.TemporaryDirectory() as folder:
            versions = {"new": change, "old": change._replace(bid="call", play="card")}
            bots = [_write_bot(each, release, Path(folder, name)) for name, each in versions.items()]
            runs = [[_timed(arena, bots, seed) for arena in arenas] for seed in range(seeds)]
        (then, deals_then), (now, deals_now) = (
            map(median, zip(*each, strict=True)) for each in zip(*runs, strict=True)
        )
        print(
            f"{change.name}: {then:.1f} s and {deals_then:,.0f} deals then, "
            f"{now:.1f} s and {deals_now:,.0f} deals now, which is {then / now:.1f} times as soon.",
            flush=True,
        )
        has_missed |= then / now < (SLOW_TARGET if change.thought else QUICK_TARGET)
    sys.exit(int(has_missed))


if __name__ == "__main__":
    main()
