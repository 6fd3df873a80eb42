"""The workspace's Dagster instance, and telling its live runs from its dead ones."""

import glob
import os
import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock
from platformdirs import user_cache_path

from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace, write_text
from orchestration.commands import is_free
from orchestration.history import replace_damaged_history, reuse_engines

IN_FLIGHT = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]
PARTITION_TAG = "dagster/partition"
COMMAND_TAG = "glottoscope/command"
STARTED_AT = "GLOTTOSCOPE_UI_STARTED_AT"  # a variable, so that it outlasts a reload of the definitions
_START_SECONDS = 300
_held: list[FileLock] = []


def prepare_home(workspace: Workspace) -> Path:
    """DAGSTER_HOME, with the package's settings unless the workspace has its own."""
    home, own = workspace.root / "dagster", workspace.root / "dagster.yaml"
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
    """For runs in this process, whose output stays on the terminal."""
    from dagster._core.instance.ref import InstanceRef

    no_capture = {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
    # Two first runs at once would both create SQLite's tables.
    with workspace.lock("instance"):
        home = prepare_home(workspace)
        reuse_engines()
        replace_damaged_history(workspace.root / "dagster")
        try:
            reference = InstanceRef.from_dir(str(home), overrides={"compute_logs": no_capture})
            instance = dg.DagsterInstance.from_ref(reference)
        except Exception as error:  # each storage fails in its own way
            raise GlottoscopeError(
                f"Dagster cannot start with {home / 'dagster.yaml'}: {' '.join(str(error).split())[:400]} "
                "Check free space and, for a cluster, the `cluster` extra, the two variables and the servers."
            ) from error
        fail_dead_runs(instance, workspace)
    return instance


def sync_partitions(instance: dg.DagsterInstance, study: Study) -> None:
    names, known = [model.name for model in study.models], set(instance.get_dynamic_partitions("model"))
    instance.add_dynamic_partitions("model", [name for name in names if name not in known])
    for name in known - set(names):
        instance.delete_dynamic_partition("model", name)


def is_backfilling(instance: dg.DagsterInstance) -> bool:
    """Between two of a backfill's runs, none may be in flight. Dagster has no public way to ask."""
    from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

    return bool(instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED]), limit=1))


def mark_alive(workspace: Workspace, run_id: str) -> None:
    """Holds a lock until this process ends or starts another run. Releasing it earlier would look like death."""
    while _held:
        lock = _held.pop()
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
    _held.append(FileLock(_run_lock(workspace, run_id), thread_local=False))
    _held[0].acquire()


def fail_dead_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """A killed run stays "started" in Dagster for ever, and the schedule would wait for it."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=IN_FLIGHT[1:])):
        run = record.dagster_run
        has_begun = bool(instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RESOURCE_INIT_SUCCESS))
        # A run that was handed to Celery may wait in its queue for as long as the workers are busy.
        is_queued = run.status == dg.DagsterRunStatus.STARTING and "dagster-celery/task_id" in run.tags
        is_overdue = not is_queued and time.time() - record.update_timestamp.timestamp() > _START_SECONDS
        if (has_begun or is_overdue) and is_free(_run_lock(workspace, run.run_id)):
            latest = instance.get_run_by_id(run.run_id)
            if latest and not latest.is_finished:
                instance.report_run_failed(latest, "The run's process died. What it finished is kept.")


def _run_lock(workspace: Workspace, run_id: str) -> Path:
    return workspace.root / "locks" / f"run-{run_id}.lock"


def export_location(study: Path, workspace: Workspace) -> None:
    """For the processes that Dagster starts, which load `orchestration.location`."""
    os.environ["DAGSTER_HOME"] = str(prepare_home(workspace))
    os.environ[STARTED_AT] = str(time.time())
    os.environ["GLOTTOSCOPE_STUDY"] = str(study)
    os.environ["GLOTTOSCOPE_WORKSPACE"] = str(workspace.root)
