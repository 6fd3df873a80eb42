"""Dagster's runs are told apart here: which are in flight, which have died, and what a failed one had tried."""

import time

import dagster as dg
from filelock import BaseFileLock

from glottoscope.errors import GlottoscopeError
from glottoscope.locks import is_held
from glottoscope.planning.project import Project
from glottoscope.workspace.digests import digest
from glottoscope.workspace.layout import Workspace

IN_FLIGHT = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED", "CANCELING")]
PARTITION_TAG = "dagster/partition"
COMMAND_TAG = "glottoscope/command"
INPUTS_TAG = "glottoscope/inputs"
STARTED_AT = "GLOTTOSCOPE_UI_STARTED_AT"  # a variable, so that it outlasts a reload of the definitions
_START_SECONDS = 300
_held: dict[str, BaseFileLock] = {}


def runs_in_flight(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    return list(instance.get_runs(dg.RunsFilter(statuses=IN_FLIGHT)))


def is_backfilling(instance: dg.DagsterInstance) -> bool:
    """Says whether a backfill is under way. Between two of its runs, none may be in flight."""
    return any(backfill.status.name == "REQUESTED" for backfill in instance.get_backfills(limit=50))


def inputs_of(project: Project, name: str) -> str:
    """Returns a digest of all that a run of this model would be made from, or of the mistake that would stop it."""
    try:
        model = project.study.model(name)
        steps = project.partitions(model).steps
        return digest([project.partitions(model).made_from(step) for step in steps])[:16]
    except GlottoscopeError as error:
        return digest(str(error))[:16]


def mark_alive(workspace: Workspace, run_id: str) -> None:
    """Holds a lock until this process ends or starts another run. Releasing it earlier would look like death."""
    for earlier in _held.keys() - {run_id}:
        _held.pop(earlier).release()
        workspace.lock_path(f"run-{earlier}").unlink(missing_ok=True)
    if run_id not in _held:
        _held[run_id] = workspace.lock(f"run-{run_id}")
        _held[run_id].acquire()


def settle_runs(instance: dg.DagsterInstance, workspace: Workspace, launcher_started: float = 0) -> None:
    """Ends the runs whose process has died, and those that wait in the queue for a backfill that was cancelled.

    Dagster would leave the former in flight for ever. A run that was launched before the UI started, at the time
    `launcher_started`, has no process still to come.
    """
    for record in instance.get_run_records(dg.RunsFilter(statuses=IN_FLIGHT)):
        run = record.dagster_run
        if run.status == dg.DagsterRunStatus.QUEUED:
            backfill = instance.get_backfill(run.tags.get("dagster/backfill", "")) if launcher_started else None
            if backfill and backfill.status.name.startswith("CANCEL"):
                instance.report_run_canceled(run, "Its backfill was cancelled.")
        elif _should_hold_its_lock(instance, record, launcher_started) and _has_died(workspace, run.run_id):
            latest = instance.get_run_by_id(run.run_id)
            if latest and latest.status == dg.DagsterRunStatus.CANCELING:
                instance.report_run_canceled(latest, "The run's process died. What it finished is kept.")
            elif latest and not latest.is_finished:
                instance.report_run_failed(latest, "The run's process died. What it finished is kept.")


def _should_hold_its_lock(instance: dg.DagsterInstance, record: dg.RunRecord, launcher_started: float) -> bool:
    run = record.dagster_run
    if COMMAND_TAG in run.tags or instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RESOURCE_INIT_SUCCESS):
        return True
    # A run that was handed to Celery may wait in its queue for as long as the workers are busy.
    is_with_celery = run.status == dg.DagsterRunStatus.STARTING and "dagster-celery/task_id" in run.tags
    is_overdue = record.update_timestamp.timestamp() < max(launcher_started, time.time() - _START_SECONDS)
    return is_overdue and not is_with_celery


def _has_died(workspace: Workspace, run_id: str) -> bool:
    return not is_held(workspace.lock_path(f"run-{run_id}"), remove_if_free=True)
