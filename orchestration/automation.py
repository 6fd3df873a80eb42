"""The schedule that backfills what is stale, and the sensor that publishes after any run."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from assets.reporting import not_applicable
from glottoscope.errors import GlottoscopeError
from glottoscope.study import Study, load_study
from glottoscope.warehouse.publication import plan_publication
from glottoscope.warehouse.report_file import is_report_current
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.project import Project
from glottoscope.workspace.steps import STEPS
from orchestration.dbt import sql_digest
from orchestration.instance import IN_FLIGHT, fail_dead_runs

# Dynamic, so that a model added to the study needs no reload. Every asset has every model.
MODELS = dg.DynamicPartitionsDefinition(name="model")
PARTITION_TAG = "dagster/partition"
CLI_TAG = "glottoscope/command"
_SENSOR_TAG = "dagster/sensor_name"
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def sync_partitions(instance: dg.DagsterInstance, study: Study) -> None:
    names = [model.name for model in study.models]
    instance.add_dynamic_partitions("model", names)
    for name in set(instance.get_dynamic_partitions("model")) - set(names):
        instance.delete_dynamic_partition("model", name)


def record_inapplicable(instance: dg.DagsterInstance, project: Project) -> None:
    """Without this, the UI would show an encoder's generations as missing for ever."""
    for step in STEPS.values():
        recorded = instance.get_materialized_partitions(dg.AssetKey(step.name))
        for model in (model for model in project.study.models if model.name not in recorded):
            with suppress(GlottoscopeError):  # the model's own run reports it
                if reason := project.why_not(step.analysis, model):
                    metadata = not_applicable(reason).metadata
                    event = dg.AssetMaterialization(step.name, partition=model.name, metadata=metadata)
                    instance.report_runless_asset_event(event)


def automation(
    study: Path, workspace: Workspace, job: Any, published: list[dg.AssetKey]
) -> tuple[dg.ScheduleDefinition, dg.SensorDefinition]:
    """`published` are the warehouse's tables, then the report."""

    def look(instance: dg.DagsterInstance) -> Project:
        fail_dead_runs(instance, workspace)
        project = Project(load_study(study), workspace)
        sync_partitions(instance, project.study)
        return project

    def publishing(project: Project) -> dg.RunRequest | dg.SkipReason:
        corpora = project.corpora.values()
        if any(corpus.source.missing for corpus in corpora) or plan_publication(project, sql_digest()).is_due():
            return dg.RunRequest(asset_selection=[*_stale_corpora(project), *published])
        if workspace.warehouse.exists() and not is_report_current(workspace):
            return dg.RunRequest(asset_selection=published[-1:])
        reason = plan_publication(project, sql_digest()).held_back()
        return dg.SkipReason(reason or "Nothing to do: the warehouse has every result that is current.")

    @dg.schedule(
        job=job,
        cron_schedule=load_study(study).schedule,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def backfill_stale_models(
        context: dg.ScheduleEvaluationContext,
    ) -> Iterator[dg.RunRequest | dg.SkipReason]:
        """Makes exactly the missing and stale partitions. With none, it rebuilds the warehouse if that is stale."""
        project = look(context.instance)
        record_inapplicable(context.instance, project)
        runs = context.instance.get_runs(dg.RunsFilter(statuses=IN_FLIGHT))
        if _is_backfilling(context.instance):
            yield dg.SkipReason("A backfill is under way.")
            return
        requests = list(_stale_models(project, busy={run.tags.get(PARTITION_TAG) for run in runs}))
        yield from requests
        if not requests:
            yield dg.SkipReason("All that is stale is being made.") if runs else publishing(project)

    @dg.sensor(job=job, minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def publish_after_runs(
        context: dg.SensorEvaluationContext,
    ) -> list[dg.RunRequest] | dg.RunRequest | dg.SkipReason:
        """Once the runs on models have ended, well or not, builds the warehouse and the report."""
        instance = context.instance
        project = look(instance)
        if instance.get_runs_count(dg.RunsFilter(statuses=IN_FLIGHT)) or _is_backfilling(instance):
            return dg.SkipReason("Waiting for the runs in flight.")
        ended = instance.get_run_records(dg.RunsFilter(statuses=_FINISHED), limit=50, order_by="update_timestamp")
        last = next((record.dagster_run for record in ended if _calls_for_publishing(record.dagster_run)), None)
        if last is None or last.run_id == context.cursor:
            return dg.SkipReason("No new run has ended.")
        context.update_cursor(last.run_id)
        return list(_unfinished_analyses(instance, project)) or publishing(project)

    return backfill_stale_models, publish_after_runs


def _stale_models(project: Project, busy: set[str | None]) -> Iterator[dg.RunRequest]:
    for model in project.study.models:
        if model.name not in busy:
            try:
                stale = list(project.stale_steps(model))
            except GlottoscopeError:
                stale = ["generations"]  # any step fails with the same message, where the user will see it
            if stale:
                assets = [*_stale_corpora(project), *map(dg.AssetKey, stale)]
                yield dg.RunRequest(run_key=model.name, partition_key=model.name, asset_selection=assets)


def _calls_for_publishing(run: dg.DagsterRun) -> bool:
    # `glottoscope run` publishes by itself. After its own builds, the sensor would retry a bad one for ever.
    return CLI_TAG not in run.tags and (PARTITION_TAG in run.tags or _SENSOR_TAG not in run.tags)


def _unfinished_analyses(instance: dg.DagsterInstance, project: Project) -> Iterator[dg.RunRequest]:
    """An analysis is published whole, so a user who made only a model's generations gets its verdicts too."""
    for model in project.study.models:
        for run in instance.get_runs(dg.RunsFilter(tags={PARTITION_TAG: model.name}), limit=1):
            if not run.is_success or {CLI_TAG, _SENSOR_TAG} & run.tags.keys():
                continue
            with suppress(GlottoscopeError):
                stale = project.stale_steps(model)
                asked = {key.path[0] for key in run.asset_selection or ()} & STEPS.keys()
                begun = [STEPS[name].analysis for name in asked - stale.keys()]
                rest = [name for name in stale if STEPS[name].analysis in begun]
                if rest:
                    yield dg.RunRequest(partition_key=model.name, asset_selection=list(map(dg.AssetKey, rest)))


def _stale_corpora(project: Project) -> list[dg.AssetKey]:
    return [dg.AssetKey(key) for key, corpus in project.corpora.items() if corpus.source.missing or not corpus.stamp()]


def _is_backfilling(instance: dg.DagsterInstance) -> bool:
    return bool(instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED]), limit=1))
