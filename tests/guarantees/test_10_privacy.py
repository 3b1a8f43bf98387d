"""What a team writes stays with it. tests/site/test_access.py tries every page, as every kind of visitor."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from staged import SEED, plan_of, played, stored
from support import error_of, folder_of, run_arena, write_bot

from arena.errors import ArenaError, InputError
from arena.report.html.publishing import publish
from arena.results.run import Run
from arena.results.store import Results
from arena.rules import SEATS

PLAN = plan_of("abcd", 6, ["goulash"])


def test_a_board_keeps_only_the_notes_of_the_entries_that_may_be_read():
    for number in range(6):
        board = played(PLAN, 0, number, note="thinks")
        for readable in ([], [2], [0, 3], range(4)):
            for rotation, deal in enumerate(board.with_notes_of(readable, PLAN.rules).deals):
                whole = board.deals[rotation]
                own = {f"{seat} thinks" for seat in SEATS if board.places(rotation)[seat] in readable}

                assert deal == whole._replace(notes=tuple(note for note in whole.notes if note[1] in own))


def everything_in(folder):
    """All that a reader could get out of a folder, with its zip and its deals unpacked."""
    shutil.unpack_archive(Path(folder, "results.zip"), "unzipped")
    files = [path for each in (folder, "unzipped") for path in Path(each).rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() for path in files) + json.dumps(list(Run(folder).deals())).encode()


def test_a_league_is_private_and_is_published_without_code_logs_notes_tracebacks_paths_or_its_seed():
    talker = """
    def bid(self, turn):
        print("secret log")
        turn.note = "secret note"
        return "pass" if turn.seed % 5 else {}["secret traceback"]
    """
    Path("secret-folder").mkdir()
    bot = write_bot("secret-folder/talker.py", talker)
    run_arena("league", "add", "club", f"{bot}@x=secret-value", "--as=ann", "--seed=secret-seed")
    run_arena("league", "run", "club", "--deals=24", "--jobs=1")
    run_arena("report", "club")
    folder_of({"CNAME": "kept"}, "site")
    run_arena("publish", "club", "site")

    assert Path("club").stat().st_mode & 0o077 == 0
    assert all(
        word in "".join(path.read_text() for path in Path("club/report").rglob("*.*"))
        for word in ("secret note", "secret traceback")
    )
    assert b"secret" not in everything_in("site")
    assert Run("site").standings() == Run("club").standings()
    assert "Verified 24 deals" in run_arena("verify", "site/results.zip").stdout
    assert "published copy" in error_of("league", "add", "site", "random")

    run_arena("league", "run", "club", "--deals=8", "--jobs=1")
    run_arena("publish", "club", "site")
    assert (Run("site").verify(), Path("site/CNAME").read_text()) == (32, "kept")


def test_a_run_is_published_with_its_seed_only_once_it_is_complete():
    boards = [played(PLAN, 0, number, note="secret") for number in range(6)]
    for name, part in (("whole", boards), ("part", [boards[0], *boards[3:]])):
        Path(name).mkdir()
        run_arena("publish", stored(Path(name), PLAN, part), f"{name}-public")
        assert Path(name).stat().st_mode & 0o077 == 0
        assert Run(f"{name}-public").verify() == 4 * len(part)

    assert json.loads(Path("whole-public/run.json").read_text())["seed"] == SEED
    published = everything_in("part-public")
    assert [word for word in (b"secret", b"/private/source", PLAN.key(0, 1)) if word in published] == []
    assert "published before its end" in run_arena("verify", "part-public").stdout
    assert "published copy" in error_of("resume", "part-public")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE keys SET keys = zeroblob(length(keys))", "the cards are not those"),
        ("DELETE FROM stretches", "board 0 is missing"),
        ("INSERT INTO keys VALUES (7, 0, zeroblob(32))", "has a key, but is not in the schedule"),
        ("DELETE FROM keys", "is not in the schedule"),
    ],
)
def test_published_boards_are_held_to_their_keys(change, message):
    with Results(stored(Path("run"), PLAN, [played(PLAN, 0, number) for number in range(3)])) as results:
        publish(results, Path("public"))
    with closing(sqlite3.connect("public/results.sqlite")) as database:
        database.executescript(change)

    with pytest.raises(ArenaError, match=message):
        Run("public").verify()


def test_publishing_overwrites_nothing_but_an_earlier_publication():
    for name in ("run", "other"):
        stored(Path(name), PLAN, [played(PLAN, 0, 0)])
    folder_of({"index.html": "mine"}, "home")

    for out in ("run", ".", "other", "home"):
        with Results(Path("run")) as results, pytest.raises(InputError, match="name another folder"):
            publish(results, Path(out))
    assert (Path("home/index.html").read_text(), SEED in Path("other/run.json").read_text()) == ("mine", True)
