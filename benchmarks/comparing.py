"""How many fewer deals `arena compare` needs than unpaired play, for two close versions of `steady`."""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import click
import numpy as np

from arena.bots.bundled import shipped
from arena.ratings.sequential import SequentialTest
from arena.referee.boards import PAIRED_CYCLE
from arena.results.store import Results
from arena.rules import STANDARD
from benchmarks.harness import seconds_of

TARGET = 5
CHANGE = """
class Changed(Steady):
    def play(self, turn):
        return turn.rng.choice(turn.legal) if turn.seed % 20 == 0 else super().play(turn)


serve(Changed())
"""
_MOST_DEALS = 5_000_000


def scores(deals: int) -> np.ndarray:
    """Of steady and of a copy that plays one card in twenty at random, in the same seats of the same boards."""
    with tempfile.TemporaryDirectory() as name:
        changed = shutil.copytree(shipped("sample_bots") / "steady", Path(name, "changed"))
        (changed / "changed.py").write_text(f"from bot import Steady, serve\n{CHANGE}")
        (changed / "bot.toml").write_text('run = "python changed.py"')
        rows: list[list[int]] = []
        while len(rows) < deals:
            out = Path(name, f"from-{len(rows)}")
            seconds_of("compare", "steady", changed, "--seed", out.name, "--out", out)
            with Results(out) as results:
                rows += [[deal.score(each.places(0).index(0)) for deal in each.deals] for each in results.boards()]
    return np.array(rows)


def deals_to_verdict(pairs: np.ndarray, is_paired: bool, rng: np.random.Generator) -> int:
    """Drawing boards again from those played. The margin is too small to end the test."""
    test = SequentialTest(STANDARD, 0.01, _MOST_DEALS, PAIRED_CYCLE)
    while test.verdict == "undecided" and test.deals < _MOST_DEALS:
        first, second = rng.integers(len(pairs), size=(2, 20_000))
        test.read((pairs[first, 0] - pairs[first if is_paired else second, 1]).tolist())
    return test.deals


@click.command()
@click.option("--deals", default=20_000, show_default=True)
def main(deals: int) -> None:
    pairs, rng = scores(deals), np.random.default_rng(0)
    differences = pairs[:, 0] - pairs[:, 1]
    by_variance = pairs.var(axis=0).sum() / differences.var()
    paired, unpaired = (median(deals_to_verdict(pairs, each, rng) for _ in range(101)) for each in (True, False))
    gap, differing = 100 * differences.mean(), differences.astype(bool).mean()
    print(f"{len(pairs):,} paired deals: a gap of {gap:.1f} chips per 100, with {differing:.1%} differing.")
    print(f"For the same standard error, unpaired play needs {by_variance:.1f} times the deals.")
    print(f"To a verdict: {paired:,} deals paired and {unpaired:,} unpaired, which is {unpaired / paired:.1f} times.")
    sys.exit(int(min(by_variance, unpaired / paired) < TARGET))


if __name__ == "__main__":
    main()
