"""These helpers open what a release stored, and compare it with the facts that were recorded at the time."""

import hashlib
import json
import sqlite3
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import requests
from hosts import Live, manage, new_database
from support import run_arena

INTERVAL = frozenset({"low", "high"})


def holds(now, then, but=INTERVAL):
    """Whether all that was recorded is still so, apart from the keys in `but`.

    Later releases may add keys, and may find a better way to make an interval.
    """
    if isinstance(then, dict):
        return all(holds(now[key], then[key], but) for key in then.keys() - but)
    if isinstance(then, list):
        return len(now) == len(then) and all(holds(*pair, but) for pair in zip(now, then, strict=True))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


def export_hash(folder):
    return hashlib.sha256(run_arena("export", folder).stdout.encode()).hexdigest()[:16]


def table_of(folder):
    return json.loads(run_arena("standings", folder, "--format=json").stdout)


def row_counts(database):
    with closing(sqlite3.connect(database)) as opened:
        tables = [
            name
            for (name,) in opened.execute(
                "SELECT name FROM sqlite_master WHERE name LIKE 'site\\_%' ESCAPE '\\' AND type = 'table'"
            )
        ]
        return {name: opened.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}


def shrunken_tables(before, database):
    """The tables that have lost rows since `before` was counted. Attempts to sign in are meant to expire."""
    after = row_counts(database)
    return [name for name in before if after[name] < before[name] and name != "site_attempt"]


@contextmanager
def serving(folder):
    """A real server for a stored site, on the database that the folder already has."""
    server = Live(Path(folder).resolve())
    server.database = None
    try:
        yield server.start()
    finally:
        server.stop()


def fetch(server, tokens, path, team=None):
    """The answer that a team gets with its stored token. With no team, the answer that a stranger gets."""
    headers = {"Authorization": f"Bearer {tokens[team]}"} if team else {}
    answer = requests.get(server.url + path, headers=headers, timeout=120)
    answer.raise_for_status()
    return answer


def restore_and_back_up_again(backup, last_migration):
    """Restore a backup into the folder `site`, move it to PostgreSQL if there is one, and check a new backup of it."""
    run_arena("restore", "--data=site", backup)
    if url := new_database():
        run_arena("move-database", "--data=site", url)
        # As it is between an upgrade and the server's next start, which is when a backup is most wanted.
        manage(Path("site").resolve(), "migrate", "site", last_migration)
    run_arena("backup", "--data=site", "again.zip")
    with zipfile.ZipFile(backup) as then, zipfile.ZipFile("again.zip") as now:
        assert set(now.namelist()) >= set(then.namelist())
        assert row_counts(now.extract("site.sqlite", "now")) == row_counts(then.extract("site.sqlite", "then"))
