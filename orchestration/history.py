"""Dagster's run history is SQLite. It holds no result, so a damaged one is set aside and begun anew."""

import logging
import sqlite3
import time
from contextlib import closing
from pathlib import Path

_FOLDERS = ("history", "schedules")
_NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY"))


def replace_damaged_history(home: Path) -> None:
    databases = [path for folder in _FOLDERS for path in sorted((home / folder).rglob("*.db"))]
    if damaged := [path for path in databases if not _is_sound(path)]:
        aside = home / f"damaged-{time.time_ns()}"
        aside.mkdir()
        for folder in filter(Path.exists, map(home.joinpath, _FOLDERS)):
            folder.rename(aside / folder.name)
        logging.getLogger("glottoscope").warning(
            "%s is damaged. Dagster begins a new history, and the old one is in %s. No result is lost",
            damaged[0],
            aside,
        )


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            return connection.execute("pragma quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError as error:
        # A busy file or a full disk says nothing against it.
        return getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE)
    except UnicodeError:
        return False
