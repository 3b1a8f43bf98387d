"""What release f451523 wrote opens, whole. f451523/write.py says how each file was made."""

import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
import requests
from hosts import PASSWORD, manage
from released import (
    INTERVAL,
    export_hash,
    fetch,
    holds,
    restore_and_back_up_again,
    row_counts,
    serving,
    shrunken_tables,
    table_of,
)
from support import error_of, export_of, run_arena, wait_for

from arena.report.contracts import role_rows
from arena.results.store import Results
from arena.results.table import StageFit

STORED = Path(__file__).parent / "f451523"
PLACES = {"rank", "best_rank", "worst_rank", "beats_next"}
FACTS = json.loads((STORED / "facts.json").read_text())


def check_run(name, folder):
    run_arena("verify", folder)
    assert export_hash(folder) == FACTS["runs"][name]["export"]
    now, then = table_of(folder), FACTS["runs"][name]["table"]
    if "standings" in then:
        # The table now comes from a later method. That release's own still gives its ratings and places.
        assert holds(by_name(now["standings"]), by_name(then["standings"]), but=INTERVAL | PLACES | {"rating"})
        with Results(Path(folder)) as results:
            now["standings"] = [vars(row) for row in StageFit(results.plan, results.totals(), 0, method=1).entries]
    assert holds(now, then, but=INTERVAL | PLACES - {"rank"})


def by_name(rows):
    return {row["name"]: row for row in rows}


@pytest.mark.parametrize("name", FACTS["runs"])
def test_a_finished_run(name):
    shutil.unpack_archive(STORED / "runs.zip")

    check_run(name, name)
    run_arena("report", name)


@pytest.mark.slow
@pytest.mark.parametrize("name", FACTS["runs"])
def test_a_run_that_was_cut_goes_on_to_the_same_end(name):
    shutil.unpack_archive(STORED / "runs.zip")

    assert "not complete" in run_arena("standings", f"cut-{name}").stdout
    run_arena("resume", f"cut-{name}", "--jobs=1")
    check_run(name, f"cut-{name}")


def test_a_finals_zip_verifies_and_is_said_to_bind_less():
    printed = " ".join(run_arena("verify", STORED / "final.zip", "--hash", FACTS["site"]["hash"]).stdout.split())

    assert "Verified 96 deals" in printed
    assert "does not bind their names, the length, the schedule, the rules, the limits or the packages" in printed
    assert "it has no fixed plan" in error_of("verify", STORED / "final.zip", "--hash", "0" * 64, status=1)


def test_migrating_a_site_keeps_its_ladders_figures_and_gives_each_match_its_contracts():
    def query(text):
        with closing(sqlite3.connect("site/site.sqlite")) as database:
            return database.execute(text).fetchall()

    shutil.unpack_archive(STORED / "site.zip", "site")
    lines = [
        (row["version"], position, row["rank"], row["rating"], row["deals"], row["chips"])
        for (rows,) in query('SELECT "rows" FROM site_leaderboard')
        for position, row in enumerate(json.loads(rows))
    ]
    manage(Path("site").resolve(), "migrate")
    places = query("SELECT chips, contracts FROM site_place")

    assert set(query("SELECT version_id, position, rank, rating, 4 * boards, chips FROM site_figures")) == set(lines)
    assert places
    for chips, contracts in places:
        assert sum(record.chips for record in role_rows(json.loads(contracts)).values()) == chips


def check_site(server):
    get = partial(fetch, server, FACTS["site"]["tokens"])

    for path, then in FACTS["site"]["api"].items():
        if path.endswith("/final"):
            # That release gave the fillers places too.
            ranks = [row["rank"] for row in server.api(path)["standings"] if not row["name"].startswith("steady")]
            assert ranks == list(range(1, len(ranks) + 1))
            then = then | {"standings": [{key: row[key] for key in row.keys() - PLACES} for row in then["standings"]]}
        if "standings" not in path:
            assert holds(server.api(path), then), path
    assert {row["name"] for row in server.api("competitions/cup/standings")["items"]} == {"north", "south", "steady"}
    credentials = {"username": "organiser", "password": PASSWORD}
    assert requests.post(f"{server.url}/api/tokens", json=credentials, timeout=120).status_code == 201

    matches = server.api("competitions/cup/matches")["items"]
    match = next(each for each in matches if any(place["name"] == "south v1" for place in each["places"]))
    version = next(place["version_id"] for place in match["places"] if place["name"] == "south v1")
    assert b"bot.py" in get(f"/api/versions/{version}/source", "south").content
    for team in (None, "north", "south"):
        assert ("note of south" in get(f"/api/matches/{match['id']}/boards/0", team).text) == (team == "south")

    Path("served.zip").write_bytes(get("/c/cup/final.zip").content)
    run_arena("verify", "served.zip", "--hash", FACTS["site"]["hash"])
    shutil.unpack_archive("served.zip", "served")
    shutil.unpack_archive(server.data / "finals/1-0/final.zip", "kept")
    kept = export_of("kept/final")
    assert [line for line in kept if line.pop("notes", None)]
    assert export_of("served/final") == kept
    assert "private note" not in get("/c/cup/final/report/replays/0.js").text
    assert "The raffle" in get("/c/cup/final/").text


@pytest.mark.slow
def test_a_site_opens_serves_its_final_without_the_notes_and_finishes_one_that_had_begun(bubblewrap):
    shutil.unpack_archive(STORED / "site.zip", "site")
    before = row_counts("site/site.sqlite")
    with closing(sqlite3.connect("site/site.sqlite")) as database, database:
        database.execute("UPDATE site_competition SET is_paused = 0")
    with serving("site") as server:
        check_site(server)
        for slug in ("begun", "waiting"):
            wait_for(lambda slug=slug: server.api(f"competitions/{slug}/final")["finished"])
            Path("late.zip").write_bytes(requests.get(f"{server.url}/c/{slug}/final.zip", timeout=120).content)
            assert "no fixed plan" in run_arena("verify", "late.zip").stdout

    assert shrunken_tables(before, "site/site.sqlite") == []
    assert "Host failure" not in server.output


@pytest.mark.slow
@pytest.mark.database
def test_a_backup_restores_and_can_be_moved_and_backed_up_again(bubblewrap):
    restore_and_back_up_again(STORED / "backup.zip", last_migration="0001")
    with serving("site") as server:
        check_site(server)
