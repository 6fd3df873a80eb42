"""The workspace's Dagster instance keeps the history of runs in SQLite or, on a cluster, in PostgreSQL."""

import glob
import logging
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

import dagster as dg
from platformdirs import user_cache_path

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace, write_text
from orchestration.runs import settle_runs

_FOLDERS = ("history", "schedules")
_NOT_DAMAGE = tuple(f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "FULL", "IOERR", "CANTOPEN", "READONLY"))
_NO_CAPTURE = {"module": "dagster.core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}


def prepare_home(workspace: Workspace) -> Path:
    """Returns DAGSTER_HOME, with the package's settings unless the workspace has its own."""
    home, own = workspace.for_databases / "dagster", workspace.root / "dagster.yaml"
    settings = own if own.exists() else Path(__file__).with_name("dagster.yaml")
    write_text(home / "dagster.yaml", settings.read_text(encoding="utf-8"))
    if glob.escape(str(home)) == str(home):
        return home
    # Dagster reads that path as a pattern: with a [ in it, it would find no settings and say nothing.
    alias = user_cache_path("glottoscope", ensure_exists=True) / f"dagster-{digest(str(home))[:16]}"
    with suppress(FileExistsError):
        alias.symlink_to(home)
    return alias


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    """Opens the instance for runs in this process, whose output stays on the terminal."""
    # Two first runs at once would both create SQLite's tables.
    with workspace.holding("instance"):
        home = prepare_home(workspace)
        _replace_damaged_history(workspace.for_databases / "dagster")
        try:
            instance = dg.DagsterInstance.local_temp(str(home), overrides={"compute_logs": _NO_CAPTURE})
        except Exception as error:  # each storage fails in its own way
            raise GlottoscopeError(
                f"Dagster cannot start with {home / 'dagster.yaml'}: {' '.join(str(error).split())[:400]} "
                "Check free space and, for a cluster, the `cluster` extra, the two variables and the servers."
            ) from error
        settle_runs(instance, workspace)
    return instance


def sync_partitions(instance: dg.DagsterInstance, study: Study) -> None:
    names, known = [model.name for model in study.models], set(instance.get_dynamic_partitions("model"))
    instance.add_dynamic_partitions("model", [name for name in names if name not in known])
    for name in known - set(names):
        instance.delete_dynamic_partition("model", name)


def _replace_damaged_history(home: Path) -> None:
    """Sets a damaged history aside, so that Dagster begins a new one. It holds no result."""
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
        # A busy file or a full disk is no sign of damage.
        return getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE)
    except UnicodeError:
        return False
