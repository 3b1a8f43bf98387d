"""How soon a league or a ladder has a real field in the right order. RELEASE is a checkout of 0.2.0."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import click
import numpy as np

from arena.results.standings import Fit
from benchmarks.played_boards import ASIDE, USUAL, PlayedBoards
from benchmarks.real_fields import Entrant, RealField, each_program, mixed
from benchmarks.rivals import Arena, OpenSkill, Rival, fit_of, load_release, round_robin

DEALS = (4_608, 11_520, 18_432, 92_160)
LEAST_COVERAGE, MOST_SLOWDOWN = 0.94, 3
_MIXINGS = (2, 3, 5)


def wrong_pairs(start: Callable[[int], Rival], runs: int) -> tuple[Sequence[float], Sequence[float]]:
    """The mean share of sound pairs in the wrong order at each length, and the seconds that it would take."""
    figures = []
    for run in map(start, range(runs)):
        figures.append([(run.field.wrong_pairs(run.play_until(deals).ratings()), run.seconds) for deals in DEALS])
    wrong, seconds = np.mean(figures, axis=0).T
    return wrong, seconds


def order(field: RealField, release: SimpleNamespace, runs: int) -> Iterator[bool]:
    """Print each method's figures, and yield whether each of ours misses its target."""
    methods = {
        f"{'ladder' if is_ladder else 'league'}, {'0.2.0' if each else 'now'}": partial(
            Arena, field, is_ladder=is_ladder, release=each
        )
        for is_ladder in (False, True)
        for each in (release, None)
    }
    figures = {name: wrong_pairs(start, runs) for name, start in methods.items()}
    open_skill = [wrong_pairs(partial(OpenSkill, field, mixing=mixing), runs // 2) for mixing in _MIXINGS]
    figures["OpenSkill at its best"] = np.min([wrong for wrong, _ in open_skill], axis=0), open_skill[0][1]
    alone = RealField(field.boards, [field.entrants[entry] for entry in field.sound])
    figures["the sound bots alone"] = wrong_pairs(partial(Arena, alone, is_ladder=False, release=release), runs)
    print(f"\n{len(field)} bots: wrong pairs and CPU seconds, after {', '.join(f'{deals:,}' for deals in DEALS)} deals")
    for name, (wrong, seconds) in figures.items():
        print(
            f"  {name:22}",
            *(f"{share:6.1%} {each:5.0f} s" for share, each in zip(wrong, seconds, strict=True)),
            sep="   ",
        )
    targets = np.where(np.array(DEALS) >= 18_000, 1 / 2, 2 / 3) * figures["OpenSkill at its best"][0]
    for kind in ("league", "ladder"):
        now, then = figures[f"{kind}, now"][0], figures[f"{kind}, 0.2.0"][0]
        yield bool((now > targets).any() or now[DEALS.index(11_520)] > then[DEALS.index(8 * 11_520)])


def coverage(sound: Sequence[int], truth: Sequence[float], fits: Sequence[Fit]) -> float:
    """How often the interval of the difference between two sound entrants holds their true difference."""
    held = []
    for fit in fits:
        for one in range(len(sound)):
            pair = fit.head_to_head(sound[one], sound[one - 1])
            if pair.low is not None and pair.high is not None:
                held.append(pair.low <= truth[one] - truth[one - 1] <= pair.high)
    return float(np.mean(held))


def _played(field: RealField, kind: str, deals: int, seed: int) -> Fit:
    """A round-robin's `deals` are for each match."""
    if kind == "round-robin":
        return fit_of(field, round_robin(field, np.random.default_rng(seed), deals // 4))  # type: ignore[no-any-return]
    return Arena(field, seed, kind == "ladder").play_until(deals).fit()  # type: ignore[no-any-return]


def intervals(fields: dict[str, RealField], runs: int) -> Iterator[bool]:
    """A rating depends a little on the company, so there are two truths to hold."""
    print("\nIntervals that hold a sound pair's difference: after long play in that field, and among sound bots alone")
    for name, field in fields.items():
        for kind, long, lengths in (
            ("round-robin", 1_600, [400]),
            ("league", 200_000, [4_608, 46_080]),
            ("ladder", 100_000, [18_432]),
        ):
            tables = [_played(field, kind, long, runs + seed).rows for seed in range(max(runs // 5, 10))]
            in_the_end = np.mean([[rows[entry].rating or 0 for entry in field.sound] for rows in tables], axis=0)
            for deals in lengths:
                fits = [_played(field, kind, deals, seed) for seed in range(runs)]
                here, alone = (coverage(field.sound, list(truth), fits) for truth in (in_the_end, field.truth))
                print(f"  {name:14}{kind:12}{deals:7,} deals {here:7.1%} {alone:7.1%}")
                yield here < LEAST_COVERAGE


def similar_bots(field: RealField, release: SimpleNamespace, runs: int) -> Iterator[bool]:
    rng = np.random.default_rng(1)
    played = [round_robin(field, rng, boards=24) for _ in range(4 * runs)]
    then, now = (
        np.mean([field.wrong_pairs([row.rating for row in fit_of(field, rows, each).rows]) for rows in played])
        for each in (release, None)
    )
    print(f"\nThe sound bots alone, on the same boards: {then:.2%} of pairs wrong in 0.2.0, and {now:.2%} now")
    yield bool(now > 1.03 * then)


def speed(boards: PlayedBoards, release: SimpleNamespace) -> Iterator[bool]:
    rng = np.random.default_rng(2)
    print("\nSeconds for a table, in 0.2.0 and now")
    for count, matches in ((12, 200), (150, 2_000), (1_000, 10_000)):
        field, seconds = mixed(boards, count * 2 // 3, count - count * 2 // 3), []
        rows = [field.play(rng.permutation(count)[:4].tolist(), 48, rng) for _ in range(matches)]
        for each in (release, None) * 3:
            began = time.perf_counter()
            fit = fit_of(field, rows, each)
            if not each:
                fit.feeding()
            seconds.append(time.perf_counter() - began)
        then, now = min(seconds[::2]), min(seconds[1::2])
        print(f"  {count:,} bots in {matches:,} matches: {then:.3f} and {now:.3f}")
        yield now > MOST_SLOWDOWN * then


@click.command()
@click.argument("checkout", metavar="RELEASE", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=100, show_default=True)
@click.option("--aside", is_flag=True, help="Use the bots and rules that no method was tuned on.")
def main(checkout: Path, runs: int, aside: bool) -> None:
    boards, release = PlayedBoards(ASIDE if aside else USUAL), load_release(checkout)
    small, large = each_program(boards), mixed(boards, 32, 12)
    sound = RealField(boards, [Entrant(program) for program in small.sound])
    misses = [*order(small, release, runs), *order(large, release, runs // 5)]
    misses += intervals({"sound alone": sound, "each program": small, "44 mixed": large}, runs)
    sys.exit(any([*misses, *similar_bots(sound, release, runs), *speed(boards, release)]))


if __name__ == "__main__":
    main()
