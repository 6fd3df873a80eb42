"""The schedule that backfills what is stale, and the sensor that publishes after runs. Both ask the plan."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import dagster as dg

from assets.warehouse import leaving_out
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.analyses import ANALYSES
from glottoscope.planning.plan import Plan
from orchestration.build.builder import was_interrupted
from orchestration.commands import is_command_running
from orchestration.instance import sync_partitions
from orchestration.resources import ProjectResource
from orchestration.runs import (
    COMMAND_TAG,
    INPUTS_TAG,
    PARTITION_TAG,
    STARTED_AT,
    inputs_of,
    is_backfilling,
    runs_in_flight,
    settle_runs,
)
from orchestration.ui.pacing import SENSOR_SECONDS, TOO_SOON, Pace

Requests = list[dg.RunRequest] | dg.SkipReason


class Outputs(NamedTuple):
    """The assets and the tests that a run selects in order to publish."""

    assets: list[dg.AssetKey]
    tests: list[dg.AssetCheckKey]


def stale_models_schedule(study: ProjectResource, cron: str, outputs: Outputs) -> dg.ScheduleDefinition:
    @dg.schedule(target=dg.AssetSelection.all(), cron_schedule=cron, default_status=dg.DefaultScheduleStatus.RUNNING)
    def backfill_stale_models(context: dg.ScheduleEvaluationContext) -> Requests:
        """Makes exactly the missing and stale partitions. With none, it rebuilds the warehouse if that is stale."""
        instance, project = context.instance, study.open()
        settle_runs(instance, project.workspace)
        project.study.require_sound()
        sync_partitions(instance, project.study)
        if is_backfilling(instance):
            return dg.SkipReason("A backfill is under way.")
        plan = Plan(project)
        busy = {run.tags.get(PARTITION_TAG) for run in runs_in_flight(instance)}
        if work := {model: steps for model, steps in plan.work.items() if model not in busy}:
            return [_making(model, (step.name for step in steps), model) for model, steps in work.items()]
        return dg.SkipReason("All that is stale is being made.") if busy else _publishing(plan, outputs)

    return backfill_stale_models


def publishing_sensor(study: ProjectResource, outputs: Outputs) -> dg.SensorDefinition:
    started = os.environ.get(STARTED_AT) or str(time.time())
    pace = Pace()

    @dg.sensor(
        target=dg.AssetSelection.all(),
        minimum_interval_seconds=SENSOR_SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def publish_after_runs(context: dg.SensorEvaluationContext) -> Requests:
        """Once runs have ended, finishes the analyses that they began, and publishes. An edit starts nothing."""
        instance = context.instance
        try:
            project = study.open()
            settle_runs(instance, project.workspace)
            if runs := runs_in_flight(instance):
                waited_for = ", ".join(f"{run.run_id[:8]} ({run.status.name.lower()})" for run in runs[:10])
                return dg.SkipReason(f"Waiting for the runs in flight: {waited_for}.")
            if is_backfilling(instance) or is_command_running(project.workspace):
                return dg.SkipReason("Waiting for a backfill, or for `glottoscope run`.")
            if pace.is_too_soon(project.study):
                return dg.SkipReason(TOO_SOON)
            plan = Plan(project)
            due = plan.due()
        except GlottoscopeError as error:
            return dg.SkipReason(str(error))
        if rest := list(_rest_of_analyses(instance, plan, _newly_succeeded(context, started))):
            return rest
        failed = [
            model for model in {own.model for own in plan.would_drop} if _has_failed(instance, plan, model, started)
        ]
        if due == "warehouse" and not (plan.has_new_results or was_interrupted(plan) or failed):
            return dg.SkipReason("There are no new results.")
        # The key gives each build one try for as long as the UI runs, so that a bad one is not tried for ever.
        last = plan.published and project.workspace.warehouse.stat().st_mtime_ns
        return _publishing(plan, outputs, failed, f"{plan.fingerprint} after {last} since {started}")

    return publish_after_runs


def _newly_succeeded(context: dg.SensorEvaluationContext, started: str) -> list[dg.DagsterRun]:
    """Returns the UI's runs that have succeeded since the sensor last looked, and since the UI started."""
    of_ui, _, last = (context.cursor or "").partition(" ")
    since = datetime.fromtimestamp(float(last if of_ui == started else started), UTC)
    records = context.instance.get_run_records(
        dg.RunsFilter(statuses=[dg.DagsterRunStatus.SUCCESS], updated_after=since)
    )
    if records:
        context.update_cursor(f"{started} {max(record.update_timestamp.timestamp() for record in records)}")
    return [record.dagster_run for record in records if COMMAND_TAG not in record.dagster_run.tags]


def _has_failed(instance: dg.DagsterInstance, plan: Plan, model: str, started: str) -> bool:
    """Says whether a run has tried all that the model would lose, with the inputs that it has now, and failed.

    A run that was cancelled, or that died with an earlier UI, is not the model's failure.
    """
    dropped = [own for own in ANALYSES if any(status[:2] == (model, own.name) for status in plan.would_drop)]
    stale = plan.work.get(model)  # None if its entry has a mistake, which stops every step
    lacking = {dg.AssetKey(step.name) for own in dropped for step in own.steps if stale and step in stale}
    tags = {PARTITION_TAG: model, INPUTS_TAG: inputs_of(plan.project, model)}
    return any(
        record.dagster_run.status == dg.DagsterRunStatus.FAILURE
        and (record.start_time or 0) >= float(started)
        and record.dagster_run.tags.get("dagster/will_retry") != "true"
        and lacking <= (record.dagster_run.asset_selection or lacking)
        for record in instance.get_run_records(dg.RunsFilter(tags=tags), limit=1)
    )


def _rest_of_analyses(instance: dg.DagsterInstance, plan: Plan, runs: list[dg.DagsterRun]) -> Iterator[dg.RunRequest]:
    """Asks for the rest of each analysis that these runs began, since an analysis is only published whole."""
    made = {
        (event.dagster_event.asset_key.path[0], event.dagster_event.partition)
        for run in runs
        for event in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_MATERIALIZATION)
        if event.dagster_event and event.dagster_event.asset_key
    }
    for model, stale in plan.work.items():
        begun = [own for own in ANALYSES if any((step.name, model) in made and step not in stale for step in own.steps)]
        if rest := [step.name for analysis in begun for step in analysis.steps if step in stale]:
            yield _making(model, rest)


def _making(model: str, assets: Iterable[str], run_key: str | None = None) -> dg.RunRequest:
    keys = list(map(dg.AssetKey, assets))
    return dg.RunRequest(run_key, partition_key=model, asset_selection=keys, asset_check_keys=[])


def _publishing(plan: Plan, outputs: Outputs, failed: Collection[str] = (), run_key: str | None = None) -> Requests:
    """Asks for the build that is due, unless it would drop a model that has not failed."""
    match plan.due():
        case "warehouse" if loss := plan.would_lose(failed):
            return dg.SkipReason(loss)
        case "warehouse":
            config = leaving_out(failed)
            return [dg.RunRequest(run_key, config, asset_selection=outputs.assets, asset_check_keys=outputs.tests)]
        case "report":
            return [dg.RunRequest(run_key, asset_selection=[dg.AssetKey("report")], asset_check_keys=[])]
    return dg.SkipReason(plan.held_back() or "Nothing to do: the warehouse has every result that is current.")
