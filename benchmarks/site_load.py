"""A site with 1,000 entries and ten million deals: the refit, 50 readers, and the wait for a first rating."""

import asyncio
import re
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from statistics import median, quantiles

import click
import numpy as np

from arena.cli.site_client import Site
from arena.limits import MB
from arena.ratings.tally import Tally
from arena.referee.chunks import Totals
from arena.site.folder import DataFolder
from benchmarks.harness import ARENA, BOTS, use_two_cores

BOARDS = 240
READERS = 50
PAGES = ("/c/big/", "/c/big/", "/c/big/table/", "/c/big/?page=5")


def generate(entries: int, deals: int) -> str:
    """Made-up results for entries that all run the house bot's files. Returns a newcomer's token."""
    from django.db import transaction
    from django.utils import timezone

    from arena.site.accounts import credentials
    from arena.site.competitions import teams
    from arena.site.competitions.tallies import packed
    from arena.site.models import Competition, Figures, Match, Place, User, Version
    from arena.site.submissions import uploads

    rng, count = np.random.default_rng(0), deals // (4 * BOARDS)
    with transaction.atomic():
        deadline = timezone.now() + timedelta(days=1)
        big = Competition.objects.create(
            name="Big", slug="big", deadline=deadline, runtimes=["python"], settled_boards=deals
        )
        uploads.seat_the_house(big)
        versions = [Version.objects.get()]
        for number in range(entries):
            team = big.teams.create(name=f"Team {number}", folded_name=f"team {number}")
            team.active = team.versions.create(
                number=1,
                digest=versions[0].digest,
                size=1,
                runtime="python",
                status=Version.PASSED,
            )
            team.save()
            Figures.objects.create(version=team.active, boards=deals // entries)
            versions.append(team.active)
        strengths, matches, places = rng.normal(0, 0.15, len(versions)), [], []
        for _ in range(count):
            table = rng.choice(len(versions), 4, replace=False)
            chips = 16 / 3 * strengths[table] + rng.normal(0, 3, (BOARDS, 4))
            fines = 3 * (rng.random((BOARDS, 4)) < 0.001)
            scores = np.hstack([(chips - chips.mean(axis=1, keepdims=True)).round(), fines]).astype(int)
            ids, tally = [versions[each].pk for each in table], Tally.of(scores.tolist())
            totals = packed(ids, Totals(tally, (0,) * 4, (0,) * 4))
            matches.append(Match(competition=big, boards=BOARDS, counts=True, replay_bytes=0, tally=totals))
            counts = {"bid": 0, "made": 0, "faults": 0}
            places += [
                Place(match=matches[-1], index=at, version_id=ids[at], chips=tally.sums[at], **counts)
                for at in range(4)
            ]
        Match.objects.bulk_create(matches, 500)
        Place.objects.bulk_create(places, 500)
        user = User.objects.create(username="newcomer")
        teams.start_team(user, big, "Newcomer")
        return credentials.new_token(user, "benchmark")[1]


def refit_seconds() -> float:
    from arena.site.models import Competition
    from arena.site.operations.leaderboard import refit

    began = time.perf_counter()
    refit(Competition.objects.get())
    return time.perf_counter() - began


def sessions() -> list[str]:
    """A cookie for each of the readers, who are signed in as different people."""
    from django.test import Client

    from arena.site.models import User

    browsers = [Client() for _ in range(READERS)]
    for number, browser in enumerate(browsers):
        browser.force_login(User.objects.create(username=f"reader-{number}"))
    return [f"Cookie: sessionid={browser.cookies['sessionid'].value}" for browser in browsers]


async def read(port: int, seconds: float, header: str) -> list[float]:
    """The time of each answer, or infinity for an error."""
    times: list[float] = []
    end, writer = time.monotonic() + seconds, None
    try:
        while time.monotonic() < end:
            began, page = time.perf_counter(), PAGES[len(times) % len(PAGES)]
            if not writer or writer.is_closing():
                reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=MB)
            writer.write(f"GET {page} HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"Content-Length: (\d+)", head)[0]))
            times.append(time.perf_counter() - began if head[9:12] == b"200" and b"Team " in body else np.inf)
            if b"Connection: close" in head or time.monotonic() >= end:
                writer.close()
    except (OSError, EOFError):
        times.append(np.inf)
    return times


async def crowd(port: int, seconds: float, headers: list[str]) -> list[float]:
    return [each for some in await asyncio.gather(*(read(port, seconds, line) for line in headers)) for each in some]


def holds(port: int, seconds: float, who: str, headers: list[str]) -> bool:
    from arena.site.models import Match

    before = Match.objects.count()
    times = asyncio.run(crowd(port, seconds, headers))
    errors, slow, played = times.count(np.inf), 1000 * quantiles(times, n=20)[-1], Match.objects.count() - before
    print(f"{READERS} {who}: {len(times) / seconds:.0f} pages a second, and {errors} errors.", end=" ")
    print(f"The 95th percentile was {slow:.0f} ms (target 300), while {played} matches were played.")
    return not errors and slow <= 300


def first_rating_seconds(site: Site) -> float:
    from arena.site.models import RatingPoint

    began = time.perf_counter()
    with (BOTS / "trivial.py").open("rb") as file:
        version = site.ask("POST", "competitions/big/uploads", files={"file": file})["id"]
    while not RatingPoint.objects.filter(version=version).exists():
        time.sleep(0.2)
    return time.perf_counter() - began


@click.command()
@click.option("--entries", default=1000, show_default=True)
@click.option("--deals", default=10_000_000, show_default=True)
@click.option("--seconds", default=30, show_default=True, help="Of reading, for each crowd.")
@click.option("--database", metavar="URL", help="An empty PostgreSQL database. Default: SQLite.")
def main(entries: int, deals: int, seconds: int, database: str | None) -> None:
    use_two_cores()
    with tempfile.TemporaryDirectory() as name:
        folder, log = DataFolder(Path(name, "site")), Path(name, "log")
        folder.create()
        if database:
            folder.database_url.write_text(database)
        folder.start_django()
        from arena.site.models import Match
        from arena.site.operations.server import migrate

        migrate(folder)
        token = generate(entries, deals)
        refit = median(refit_seconds() for _ in range(5))
        print(f"A refit of {entries:,} entries and {deals:,} deals: {refit:.2f} s (target 2).")
        with (
            log.open("w") as file,
            subprocess.Popen([*ARENA, "serve", f"--data={folder.root}", "--port=0"], stderr=file) as server,
        ):
            try:
                before = Match.objects.count()
                while Match.objects.count() == before and server.poll() is None:
                    time.sleep(0.5)
                port = int(re.findall(r"127\.0\.0\.1:(\d+)", log.read_text())[0])
                crowds = {
                    "strangers on kept connections": ["Connection: keep-alive"] * READERS,
                    "strangers who connect for each page": ["Connection: close"] * READERS,
                    "people who are signed in": sessions(),
                }
                held = [holds(port, seconds, who, headers) for who, headers in crowds.items()]
                wait = first_rating_seconds(Site(f"http://127.0.0.1:{port}", token))
            finally:
                server.terminate()
    print(f"A new upload had a rating after {wait:.0f} s (target 60).")
    sys.exit(refit > 2 or not all(held) or wait > 60)


if __name__ == "__main__":
    main()
