"""Django's settings for each kind of database."""

from pathlib import Path
from typing import Any

import dj_database_url

from arena.errors import InputError


def sqlite(path: Path) -> dict[str, Any]:
    """Return the settings for the SQLite file at `path`."""
    # Readers never wait for a writer, and a transaction takes the write lock at once, because SQLite ignores
    # `select_for_update`.
    options = {"init_command": "PRAGMA journal_mode=WAL", "transaction_mode": "IMMEDIATE", "timeout": 30}
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path), "OPTIONS": options, "CONN_MAX_AGE": None}


def postgresql(url: str) -> dict[str, Any]:
    """Return the settings for the PostgreSQL database at `url`. Raises `InputError` for any other kind of URL."""
    try:
        if not url.strip().startswith(("postgres://", "postgresql://")):
            raise ValueError
        return dict(dj_database_url.parse(url.strip(), conn_max_age=600, conn_health_checks=True))
    except ValueError:
        # The URL is not repeated, since it may hold a password.
        raise InputError("a database's URL looks like postgresql://USER:PASSWORD@HOST/NAME") from None
