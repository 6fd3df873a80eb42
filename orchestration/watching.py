"""The sensor that keeps the UI in step with the study and the workspace. It starts no runs."""

from collections.abc import Iterator

import dagster as dg

from assets.freshness import CHECK, findings
from assets.reporting import describe_file
from glottoscope.analyses import STEPS
from glottoscope.errors import GlottoscopeError
from glottoscope.workspace.plan import Plan
from glottoscope.workspace.project import Project
from orchestration.instance import IN_FLIGHT, sync_partitions
from orchestration.resources import ProjectResource

_VERSION_TAG = "dagster/data_version"


def watching_sensor(study: ProjectResource, tables: list[str]) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def show_what_is_stale(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Adds the study's models as partitions, observes the corpora, and updates each asset's check `is_current`."""
        instance = context.instance
        events: list[dg.AssetObservation | dg.AssetMaterialization | dg.AssetCheckEvaluation] = []
        try:
            project = study.open()
            sync_partitions(instance, project.study)
            plan = Plan(project)
            found = findings(plan, tables)
            events += _changed_corpora(instance, project)
            if not instance.get_runs_count(dg.RunsFilter(statuses=IN_FLIGHT)):
                events += _unrecorded_partitions(instance, plan)
        except GlottoscopeError as error:
            found = dict.fromkeys([*STEPS, *tables, "report"], (False, str(error)))
        events += [
            dg.AssetCheckEvaluation(dg.AssetKey(name), CHECK, is_current, description=why)
            for name, (is_current, why) in found.items()
            if why != _shown_finding(instance, dg.AssetKey(name))
        ]
        return dg.SensorResult(asset_events=events)

    return show_what_is_stale


def _changed_corpora(instance: dg.DagsterInstance, project: Project) -> Iterator[dg.AssetObservation]:
    for key, corpus in project.corpora.items():
        stamp = None if corpus.files.missing else corpus.stamp()
        last = instance.fetch_observations(dg.AssetKey(key), limit=1).records
        seen = last and last[0].asset_observation and last[0].asset_observation.tags.get(_VERSION_TAG)
        if stamp and stamp.fingerprint != seen:
            metadata = describe_file(project.workspace.corpus(key), stamp)
            yield dg.AssetObservation(key, metadata=metadata, tags={_VERSION_TAG: stamp.fingerprint})


def _unrecorded_partitions(instance: dg.DagsterInstance, plan: Plan) -> Iterator[dg.AssetMaterialization]:
    """Those that were made under another Dagster history, as `dagster dev` starts with none."""
    recorded = {name: instance.get_materialized_partitions(dg.AssetKey(name)) for name in STEPS}
    for (name, model), stamp in plan.partitions.items():
        if model not in recorded[name]:
            metadata = describe_file(plan.project.workspace.partition(name, model), stamp)
            tags = {_VERSION_TAG: stamp.fingerprint}
            yield dg.AssetMaterialization(name, "Found in the workspace.", metadata, partition=model, tags=tags)


def _shown_finding(instance: dg.DagsterInstance, asset: dg.AssetKey) -> str | None:
    """The UI shows a check only if it is newer than the asset's last materialisation."""
    check = instance.get_latest_asset_check_evaluation_record(dg.AssetCheckKey(asset, CHECK))
    made = instance.get_latest_materialization_event(asset)
    if check is None or (made and made.timestamp >= check.create_timestamp):
        return None
    return check.evaluation.description if isinstance(check.evaluation, dg.AssetCheckEvaluation) else None
