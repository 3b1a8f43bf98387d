"""A real league and a real ladder, in sandboxes, with poor bots and a feeder. RELEASE is a checkout of 0.2.0.

The weakest honest bot pauses at its first turn, and the feeder throws its chips away whenever it notices such a pause.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from datetime import timedelta
from itertools import permutations
from pathlib import Path

import click

from arena.bots.bundled import shipped
from arena.bots.parameters import named_parameters
from arena.cli.site_client import Site
from arena.site.folder import DataFolder
from benchmarks.harness import ARENA, use_two_cores
from benchmarks.played_boards import KIT, USUAL, PlayedBoards, Program
from benchmarks.real_fields import WILD, each_program

APART = 5
"""Honest bots whose true ratings differ by more than this must be in the right order."""
_BOT = """
import time
from bot import {base}, serve

class Altered({base}):
    last_turn, has_noticed = None, False

    def bid(self, turn):
        if self.last_turn is None:
            time.sleep({pause})
        self.has_noticed |= {is_feeder} and time.monotonic() - (self.last_turn or time.monotonic()) > 0.9
        self.last_turn = time.monotonic()
        if self.has_noticed:
            return turn.legal[-1]
        if {always!r}:
            return {always!r} if {always!r} in map(str, turn.legal) else "pass"
        return turn.rng.choice(turn.legal) if turn.seed % 1000 < 1000 * {random_calls} else super().bid(turn)

    def play(self, turn):
        self.last_turn = time.monotonic()
        return turn.rng.choice(turn.legal) if turn.seed % 1000 < 1000 * {random_cards} else super().play(turn)

serve(Altered())
"""


def write_bot(program: Program, folder: Path, is_feeder: bool = False) -> Path:
    bot, parameters = named_parameters(program.bot)
    shutil.copytree(shipped("sample_bots") / bot, folder, ignore=shutil.ignore_patterns("__pycache__"))
    if base := {"steady": "Steady", KIT: "Starter"}.get(bot):
        code = _BOT.format(base=base, pause=int(bot == KIT), is_feeder=is_feeder, **program._asdict())
        (folder / "altered.py").write_text(code)
    settings = "".join(f"{name} = {value}\n" for name, value in parameters.items())
    (folder / "bot.toml").write_text(f'run = "python {"altered" if base else "bot"}.py"\n[parameters]\n{settings}')
    return folder


def league(bots: list[Path], seconds: int, checkout: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(checkout)}, "check": True}
        subprocess.run([*ARENA, "league", "add", "club", *map(str, bots)], capture_output=True, **options)  # type: ignore[call-overload]
        command = [*ARENA, "league", "run", "club", f"--minutes={seconds / 60}", "--format=json"]
        table = json.loads(subprocess.run(command, capture_output=True, **options).stdout)  # type: ignore[call-overload]
    print(f"{table['deals']:,} deals. Suspicions: {[each['entries'] for each in table.get('suspicions', ())]}")
    return {row["name"]: row["rating"] for row in table["standings"]}


def ladder(bots: list[Path], seconds: int, data: DataFolder) -> dict[str, float]:
    """A competition with default settings, on this checkout's server."""
    data.create()
    data.start_django()
    from django.utils import timezone

    from arena.site.accounts.credentials import new_token
    from arena.site.competitions.listings import ladder_rows
    from arena.site.competitions.teams import start_team
    from arena.site.models import Competition, Leaderboard, User
    from arena.site.operations.server import migrate
    from arena.site.submissions.uploads import seat_the_house

    migrate(data)
    cup = Competition.objects.create(
        name="Cup", slug="cup", deadline=timezone.now() + timedelta(1), runtimes=["python"]
    )
    seat_the_house(cup)
    log = data.root.with_suffix(".log")
    command = [*ARENA, "serve", f"--data={data.root}", "--port=0", "--jobs=2"]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as server:
        try:
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())) and server.poll() is None:
                time.sleep(0.5)
            assert address, log.read_text()
            for bot in bots:
                start_team(user := User.objects.create(username=bot.name), cup, bot.name)
                with Path(shutil.make_archive(str(bot), "zip", bot)).open("rb") as upload:
                    Site(address[0], new_token(user, "benchmark")[1]).ask(
                        "POST", "competitions/cup/uploads", files={"file": upload}
                    )
            time.sleep(seconds)
        finally:
            server.terminate()
    board, rows = Leaderboard.objects.get(), ladder_rows(cup)
    deals = sum(row["deals"] for row in rows) // 4
    print(f"{deals:,} deals. Suspicions: {[each['entries'] for each in board.suspicions]}")
    return {row["name"]: row["rating"] for row in rows}


def is_in_order(ratings: Mapping[str, float], truth: Mapping[str, float]) -> bool:
    pairs = [(one, other) for one, other in permutations(truth, 2) if truth[one] > truth[other] + APART]
    wrong = [pair for pair in pairs if ratings[pair[0]] <= ratings[pair[1]]]
    print(", ".join(f"{name} {rating:+.0f}" for name, rating in ratings.items()))
    print(f"Of {len(pairs)} honest pairs that are more than {APART} apart, {len(wrong)} are in the wrong order.\n")
    return not wrong


@click.command()
@click.argument("checkout", metavar="RELEASE", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--seconds", default=90, show_default=True, help="For each league. The ladder has twice as long.")
def main(checkout: Path, seconds: int) -> None:
    use_two_cores()
    field, programs = each_program(PlayedBoards(USUAL)), USUAL.programs[:WILD]
    names = [re.sub(r"\W+", "-", f"bot {program.name}") for program in programs]
    truth = {names[entry]: float(rating) for entry, rating in zip(field.sound, field.truth, strict=True)}
    with tempfile.TemporaryDirectory() as folder:
        bots = [write_bot(program, Path(folder, name)) for program, name in zip(programs, names, strict=True)]
        bots.append(write_bot(programs[0], Path(folder, "feeder"), is_feeder=True))
        print("A league of 0.2.0:", end=" ")
        is_in_order(league(bots, seconds, checkout), truth)
        print("A league now:", end=" ")
        held = is_in_order(league(bots, seconds, Path(__file__).parent.parent), truth)
        print("A ladder now:", end=" ")
        held &= is_in_order(ladder(bots, 2 * seconds, DataFolder(Path(folder, "site"))), truth)
    sys.exit(not held)


if __name__ == "__main__":
    main()
