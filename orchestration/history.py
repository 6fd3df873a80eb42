"""Dagster's run history, which is SQLite."""

import logging
import sqlite3
import time
import weakref
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

_FOLDERS = ("history", "schedules")
_NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY"))


def reuse_engines() -> None:
    """A build records hundreds of events. For each, Dagster would make a new engine and compile its SQL again."""
    from dagster._core.storage.event_log.sqlite import sqlite_event_log

    _engine.cache_clear()
    sqlite_event_log.create_engine = _create_engine  # type: ignore[assignment]


def _create_engine(url: str, connect_args: dict[str, Any], **_: Any) -> Any:
    return _engine(url, connect_args["timeout"])


@lru_cache(maxsize=16)
def _engine(url: str, timeout: float) -> Any:
    """The index stays open. A run's own file must close, since the UI follows a run by that file's changes."""
    import sqlalchemy

    pool = sqlalchemy.QueuePool if url.endswith("index.db") else sqlalchemy.NullPool
    engine = sqlalchemy.create_engine(url, poolclass=pool, connect_args={"timeout": timeout})
    sqlalchemy.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
    # Dagster disposes of it after each use.
    weakref.finalize(engine, engine.pool.dispose)
    engine.dispose = lambda close=True: None  # type: ignore[method-assign]
    return engine


def replace_damaged_history(home: Path) -> None:
    """It holds no result, so a damaged one is set aside and begun anew."""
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
