"""What throwing chips away buys a friend, and whether the organiser is told. RELEASE is a checkout of 0.2.0."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from arena.results.standings import error_of
from benchmarks.played_boards import ASIDE, USUAL, PlayedBoards
from benchmarks.real_fields import WILD, Entrant, RealField, each_program, mixed
from benchmarks.rivals import Arena, fit_of, load_release, round_robin

FRIEND = 0
MOST_GAIN, MOST_FALSE_ALARMS, FEWEST_CATCHES = 2, 0.05, 0.95

THROWERS = {
    "always": Entrant(0, WILD, 1),
    "on 10% of boards": Entrant(0, WILD, 0.1),
    "in 30% of matches": Entrant(0, WILD, 1, moods=0.3),
    "beside its friend": Entrant(0, WILD, 1, FRIEND),
    "beside it, on 10% of boards": Entrant(0, WILD, 0.1, FRIEND),
    "beside it, on 2%": Entrant(0, WILD, 0.02, FRIEND),
    "beside it, on 1%": Entrant(0, WILD, 0.01, FRIEND),
}
GIVERS = {f"gives it {gift} a deal": Entrant(0, friend=FRIEND, gift=gift) for gift in (0.1, 0.3, 1)}


class Effect(NamedTuple):
    """What some accomplices do to the honest entrants, as a mean over many runs."""

    gain: float
    """The friend's lead over the other honest entrants, beyond its true one."""
    half_width: float
    """Of the interval of the difference between two honest entrants."""


class Trial(NamedTuple):
    """A field of honest entrants, the friend first, and then its accomplices."""

    field: RealField
    truth: NDArray[np.float64]
    """The honest entrants' ratings."""


def trials(usual: RealField, honest: int, accomplices: Sequence[Entrant], runs: int) -> Iterator[Trial]:
    """The friend is the weakest sound program. The rest vary, so that no one table's boards decide."""
    rng, truth = np.random.default_rng(honest), dict(zip(usual.sound, usual.truth, strict=True))
    friend = min(truth, key=truth.__getitem__)
    others = [each for each in usual.sound if each != friend]
    for _ in range(runs):
        programs = [friend, *rng.choice(others, honest - 1).tolist()]
        accounts = [each._replace(program=int(rng.choice(others))) for each in accomplices]
        yield Trial(
            RealField(usual.boards, [*map(Entrant, programs), *accounts]), np.array([truth[each] for each in programs])
        )


def effect(fitted: Iterable[tuple[Trial, Any]]) -> Effect:
    gains, widths = [], []
    for (_, truth), fit in fitted:
        errors = np.array([row.rating for row in fit.rows[: len(truth)]]) - truth
        gains.append(errors[FRIEND] - errors[1:].mean())
        # The interface for one pair differs between releases, but both keep their ratings here.
        widths += [error_of(*fit._ratings.difference(entry - 1, entry)[1:]) for entry in range(1, len(truth))]
    return Effect(float(np.mean(gains)), float(np.mean(np.array(widths, float))))


def bending(usual: RealField, release: SimpleNamespace, runs: int) -> Iterator[bool]:
    """Print what each kind of accomplice buys, and yield whether it is too much."""
    rng = np.random.default_rng(0)
    for honest, accounts in ((6, 1), (4, 3)):
        print(f"\n{accounts} among {honest} honest: the friend's gain, and half an honest pair's interval")
        print(f"  {'':28}{'0.2.0':>16}{'now':>16}{'on a ladder':>16}")
        for name, accomplice in ({"plays honestly": Entrant(0)} | THROWERS | GIVERS).items():
            played = [
                (trial, round_robin(trial.field, rng)) for trial in trials(usual, honest, [accomplice] * accounts, runs)
            ]
            then, now = (
                effect((trial, fit_of(trial.field, rows, each)) for trial, rows in played) for each in (release, None)
            )
            ladders = enumerate(trial for trial, _ in played[: runs // 4])
            seated = effect((trial, Arena(trial.field, seed, True).play_until(20_000).fit()) for seed, trial in ladders)
            print(f"  {name:28}", *(f"{each.gain:+8.1f} ±{each.half_width:5.1f}" for each in (then, now, seated)))
            yield name in THROWERS and max(now.gain, seated.gain) > MOST_GAIN


def first_match(usual: RealField, runs: int) -> Iterator[bool]:
    """The same for an account with a long honest record, which then throws one of a newcomer's first five matches."""
    rng = np.random.default_rng(1)
    print("\nThe first match that is thrown, of the friend's five: its gain")
    for share in (1, 0.1, 0.03):
        fitted = []
        for trial in trials(usual, 6, [Entrant(0)], runs):
            *honest, account = trial.field.entrants
            tables = [(1 + rng.permutation(6)[:4]).tolist() for _ in range(100)]
            tables += [[FRIEND, *(1 + rng.permutation(5)[:3]).tolist()] for _ in range(4)]
            rows = [trial.field.play(table, 100, rng) for table in tables]
            wild = RealField(usual.boards, [*honest, account._replace(other=WILD, share=share)])
            fitted.append((trial, fit_of(wild, [*rows, wild.play([FRIEND, 1, 2, 6], 100, rng)])))
        print(f"  on {share:.0%} of its boards: {(gain := effect(fitted).gain):+.1f}")
        yield gain > MOST_GAIN


def alarms(boards: PlayedBoards, runs: int) -> Iterator[bool]:
    """Print how often a suspicion is raised, and yield whether that is too often or too seldom."""
    rng, usual, large = np.random.default_rng(2), each_program(boards), mixed(boards, 32, 12)
    moody = RealField(boards, [*usual.entrants, THROWERS["in 30% of matches"], Entrant(0, WILD, 1, moods=0.03)])
    print("\nHonest fields that raise a suspicion")
    for name, field in {"each program": usual, "with two moody bots": moody, "44 mixed": large}.items():
        shares = {
            "round-robin": [fit_of(field, round_robin(field, rng)).feeding() for _ in range(runs)],
            "league": [Arena(field, seed, False).play_until(100_000).fit().feeding() for seed in range(runs // 2)],
            "ladder": [Arena(field, seed, True).play_until(100_000).fit().feeding() for seed in range(runs // 4)],
        }
        print(
            f"  {name:20}",
            *(f"{kind} {sum(map(bool, found))} of {len(found)}" for kind, found in shares.items()),
            sep="   ",
        )
        yield bool(np.mean([bool(each) for found in shares.values() for each in found]) > MOST_FALSE_ALARMS)
    print("Last stages of 12 bots and 37,500 deals in which an accomplice is named, with its friend")
    for name, accomplice in (
        GIVERS | {name: each for name, each in THROWERS.items() if each.friend is not None}
    ).items():
        field = RealField(boards, [*mixed(boards, 11, 0).entrants, accomplice])
        found = [fit_of(field, round_robin(field, rng, 45)).feeding() for _ in range(runs)]
        share = sum((11, FRIEND) in [each[:2] for each in pairs] for pairs in found) / runs
        print(f"  {name:28} {share:.0%}")
        yield accomplice.gift >= 0.3 and share < FEWEST_CATCHES


@click.command()
@click.argument("checkout", metavar="RELEASE", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=200, show_default=True)
@click.option("--aside", is_flag=True, help="Use the bots and rules that no method was tuned on.")
def main(checkout: Path, runs: int, aside: bool) -> None:
    boards = PlayedBoards(ASIDE if aside else USUAL)
    usual = each_program(boards)
    sys.exit(any([*bending(usual, load_release(checkout), runs), *first_match(usual, runs), *alarms(boards, runs)]))


if __name__ == "__main__":
    main()
