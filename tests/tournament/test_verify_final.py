"""A final's zip: whatever is changed in it, `verify` says so."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from staged import final_zip
from support import run_arena

from arena.errors import ArenaError
from arena.results.final import final_seed
from arena.results.run import Run
from arena.results.store import Results
from arena.results.verify_final import verify_final
from arena.results.verify_folder import verify_folder
from arena.text import hash_of

FILES = ("run.json", "plan.json", "final.json")


@pytest.fixture(autouse=True)
def unpacked(own_folder):
    shutil.unpack_archive(final_zip(Path()))


def refusal(*hashes):
    with pytest.raises(ArenaError) as error, Results(Path("final")) as results:
        verify_folder(results)
        verify_final(results, hashes)
    return str(error.value)


def edit(name, change):
    content = json.loads(Path("final", name).read_text())
    change(content)
    Path("final", name).write_text(json.dumps(content))


def test_verify_prints_the_plan_and_checks_its_hash():
    plan_hash = hash_of(Path("final/plan.json").read_text())
    printed = run_arena("verify", "final.zip").stdout

    for part in (
        "ann",
        "1 match of 12 deals",
        "goulash",
        "decision_ms=100",
        "The raffle",
        "2030-01-01 12:00",
        plan_hash,
    ):
        assert part in printed
    assert "Compare the plan's hash" in printed
    assert "not the one given" in refusal(plan_hash, "0" * 64)


@pytest.mark.parametrize("files", [FILES, FILES[::2]])
def test_two_names_cannot_be_swapped(files):
    for name in files:
        path = Path("final", name)
        path.write_text(path.read_text().replace('"ann"', "?").replace('"bob"', '"ann"').replace("?", '"bob"'))

    assert ("seed does not follow" if files == FILES else '"entries" in run.json') in refusal()


@pytest.mark.parametrize(
    "change",
    [
        lambda run: run["limits"].update(decision_ms=1),
        lambda run: run.update(packages=["numpy==2.2.6"]),
        lambda run: run["entries"][0].update(digest="0"),
        lambda run: run.update(matches=[[1, 0, 2, 3]]),
    ],
    ids=["limits", "packages", "files", "seats"],
)
def test_no_part_of_the_plan_can_be_changed_in_one_file_or_in_both(change):
    edit("run.json", change)
    assert "is not as it was fixed" in refusal()

    edit("plan.json", lambda plan: change(plan["run"]))
    assert "seed does not follow" in refusal()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", lambda run: run.update(matches=[[0, 1, 2, 9]]), "damaged"),
        ("run.json", lambda run: run.update(boards_per_match=1), "not in the schedule"),
        ("final.json", lambda final: final.update(secret="another"), "does not have the hash"),
        ("final.json", lambda final: final.update(public_value="53"), "seed does not follow"),
        ("final.json", lambda final: final.update(public_value="52\u3164"), "may not be what it seems"),
        ("final.json", lambda final: final.update(public_source="Bingo"), "not from the draw that the plan names"),
        ("final.json", lambda final: final["standings"].reverse(), "published table"),
        ("final.json", lambda final: final["standings"][0].update(rating=999.0), "published table"),
        ("final.json", lambda final: final["standings"][-1].update(rank=1), "as the rank of"),
        ("final.json", lambda final: final["standings"][0].update(chips=0.5), "as the chips of"),
        ("final.json", lambda final: final["standings"][0].update(fines=3), "as the fines of"),
    ],
)
def test_other_tampering_is_named(name, change, message):
    edit(name, change)

    assert message in refusal()
    with pytest.raises(ArenaError, match=message):
        Run("final").verify()


def test_ratings_that_differ_only_in_their_last_digits_may_be_published_in_either_order():
    def as_on_another_machine(final):
        first, second, *rest = final["standings"]
        final["standings"] = [second | {"rank": 1, "rating": 1e-6}, first | {"rank": 2}, *rest]

    shutil.unpack_archive(final_zip(Path("level"), calls=[""] * 4))
    edit("final.json", as_on_another_machine)

    run_arena("verify", "final")


def test_it_cannot_be_passed_off_as_a_final_that_has_no_plan():
    Path("final/plan.json").unlink()

    assert "there is no plan.json" in refusal()


def test_its_database_cannot_be_a_program():
    with closing(sqlite3.connect("final/results.sqlite")) as database:
        endless = "WITH RECURSIVE n(boards) AS (SELECT 1 UNION ALL SELECT boards FROM n) SELECT * FROM n LIMIT 100000"
        database.executescript(f"DROP TABLE ending; CREATE VIEW ending AS {endless}")

    assert "more than plain tables" in refusal()


def test_the_zip_has_no_notes_or_tracebacks_and_the_results_keep_theirs():
    def noted(folder):
        with Results(Path(folder)) as results:
            return {bool(deal.notes) for board in results.boards() for deal in board.deals}

    assert (noted("results"), noted("final")) == ({True}, {False})
    with closing(sqlite3.connect("final/results.sqlite")) as database:
        assert database.execute("SELECT * FROM conduct").fetchall() == []


def test_the_seed_depends_on_the_secret_the_plan_and_the_value_but_not_on_how_that_is_typed():
    parts = [("a", "b", "c"), ("x", "b", "c"), ("a", "x", "c"), ("a", "b", "x"), ("a", "b", "")]

    assert len({final_seed(*each) for each in parts}) == len(parts)
    assert len({final_seed("a", "b", value) for value in ("3 14 B", "03, 14, b", " 3-14 (b)", "3.14b")}) == 1
