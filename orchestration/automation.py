"""The schedule that backfills what is stale, and the sensor that publishes after runs. Both ask the plan."""

import os
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import dagster as dg

from glottoscope.analyses import ANALYSES
from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.plan import Plan
from orchestration.building import was_interrupted
from orchestration.commands import is_command_running
from orchestration.instance import (
    COMMAND_TAG,
    IN_FLIGHT,
    PARTITION_TAG,
    STARTED_AT,
    fail_dead_runs,
    is_backfilling,
    sync_partitions,
)
from orchestration.resources import ProjectResource

# Whoever asks for this has decided by the plan that the build is due.
AS_PLANNED = {"ops": {"warehouse": {"config": {"leave_out_stale": True}}}}
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def stale_models_schedule(
    study: ProjectResource, cron: str, target: dg.AssetSelection, outputs: list[dg.AssetKey]
) -> dg.ScheduleDefinition:
    @dg.schedule(target=target, cron_schedule=cron, default_status=dg.DefaultScheduleStatus.RUNNING)
    def backfill_stale_models(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Makes exactly the missing and stale partitions. With none, it rebuilds the warehouse if that is stale."""
        instance, project = context.instance, study.open()
        fail_dead_runs(instance, project.workspace)
        sync_partitions(instance, project.study)
        if is_backfilling(instance):
            return dg.SkipReason("A backfill is under way.")
        plan = Plan(project)
        busy = {run.tags.get(PARTITION_TAG) for run in instance.get_runs(dg.RunsFilter(statuses=IN_FLIGHT))}
        if work := {model: steps for model, steps in plan.work.items() if model not in busy}:
            return [_making(model, (step.name for step in steps), model) for model, steps in work.items()]
        return dg.SkipReason("All that is stale is being made.") if busy else _publishing(plan, outputs)

    return backfill_stale_models


def publishing_sensor(
    study: ProjectResource, target: dg.AssetSelection, outputs: list[dg.AssetKey]
) -> dg.SensorDefinition:
    started = os.environ.get(STARTED_AT) or str(time.time())

    @dg.sensor(target=target, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def publish_after_runs(context: dg.SensorEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Once runs have ended, finishes the analyses that they began, and publishes. An edit starts nothing."""
        instance = context.instance
        try:
            project = study.open()
            fail_dead_runs(instance, project.workspace)
            is_busy = instance.get_runs_count(dg.RunsFilter(statuses=IN_FLIGHT)) or is_backfilling(instance)
            if is_busy or is_command_running(project.workspace):
                return dg.SkipReason("Waiting for the runs in flight.")
            plan = Plan(project)
        except GlottoscopeError as error:
            return dg.SkipReason(str(error))
        ended = _newly_ended(context, started)
        if rest := list(_rest_of_analyses(instance, plan, ended)):
            return rest
        is_tried = bool(ended) and all(_has_failed(own.model, plan, ended) for own in plan.would_drop)
        is_owed = plan.has_new_results or was_interrupted(plan) or is_tried
        if plan.due() == "warehouse" and not is_owed:
            return dg.SkipReason("There are no new results.")
        # The key gives each build one try for as long as the UI runs, so that a bad one is not tried for ever.
        last = plan.published and project.workspace.warehouse.stat().st_mtime_ns
        return _publishing(plan, outputs, f"{plan.fingerprint} after {last} since {started}")

    return publish_after_runs


def _newly_ended(context: dg.SensorEvaluationContext, started: str) -> list[dg.DagsterRun]:
    """Since the sensor last looked, but not from before the UI started: the study may have changed since then."""
    session, _, last = (context.cursor or "").partition(" ")
    since = datetime.fromtimestamp(float(last if session == started else started), UTC)
    records = context.instance.get_run_records(dg.RunsFilter(statuses=_FINISHED, updated_after=since))
    if records:
        context.update_cursor(f"{started} {max(record.update_timestamp.timestamp() for record in records)}")
    return [record.dagster_run for record in records if COMMAND_TAG not in record.dagster_run.tags]


def _has_failed(model: str, plan: Plan, runs: list[dg.DagsterRun]) -> bool:
    """Whether a run tried all that the model lacks. As on the command line, the rest is then published."""
    lacking = {dg.AssetKey(step.name) for step in plan.work.get(model, ())}
    return any(
        run.tags.get(PARTITION_TAG) == model and lacking <= (run.asset_selection or lacking)
        for run in runs
        if run.status == dg.DagsterRunStatus.FAILURE
    )


def _rest_of_analyses(instance: dg.DagsterInstance, plan: Plan, runs: list[dg.DagsterRun]) -> Iterator[dg.RunRequest]:
    """An analysis is published whole, so whoever made only a model's generations gets its verdicts too."""
    made = {
        (event.dagster_event.asset_key.path[0], event.dagster_event.partition)
        for run in runs
        if run.is_success
        for event in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
        if event.dagster_event and event.dagster_event.asset_key
    }
    for model, stale in plan.work.items():
        begun = [own for own in ANALYSES if any((step.name, model) in made and step not in stale for step in own.steps)]
        if rest := [step.name for analysis in begun for step in analysis.steps if step in stale]:
            yield _making(model, rest)


def _making(model: str, assets: Iterable[str], run_key: str | None = None) -> dg.RunRequest:
    return dg.RunRequest(run_key, partition_key=model, asset_selection=list(map(dg.AssetKey, assets)))


def _publishing(
    plan: Plan, outputs: list[dg.AssetKey], run_key: str | None = None
) -> list[dg.RunRequest] | dg.SkipReason:
    match plan.due():
        case "warehouse":
            return [dg.RunRequest(run_key, AS_PLANNED, asset_selection=outputs)]
        case "report":
            return [dg.RunRequest(run_key, asset_selection=[dg.AssetKey("report")])]
    return dg.SkipReason(plan.held_back() or "Nothing to do: the warehouse has every result that is current.")
