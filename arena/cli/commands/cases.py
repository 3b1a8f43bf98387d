"""`arena cases`, which prints test cases for the rules."""

import sys

import click

from arena.rules.cases import case_lines


@click.command()
@click.option("--count", type=click.IntRange(1), default=1000, show_default=True, metavar="N")
@click.option("--seed", default="0", metavar="TEXT")
def cases(count: int, seed: str) -> None:
    """Print cases for testing your own code of the rules.

    Each line is a random deal under random variants and values, with the legal moves at every turn and the payment.
    """

    sys.stdout.writelines(f"{line}\n" for line in case_lines(count, seed))
