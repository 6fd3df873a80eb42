"""Dagster's history is kept in step with the plan, so that its own marks of what is unsynced are true.

Dagster calls a partition stale when one of its inputs has had a new version since it was recorded. It knows neither
the study's settings nor which changes leave a result as it is. So `model_inputs` gets a new version when one of a
model's partitions goes stale, and the partitions that are still current are then recorded again.
"""

import uuid
from collections.abc import Collection

import dagster as dg

from assets.partitions import describe_partition, specs
from assets.sources import MODEL_INPUTS, source_versions
from glottoscope.planning.analyses import ANALYSES, STEPS
from glottoscope.planning.plan import NOT_APPLICABLE, Plan
from glottoscope.steps.declaration import Step
from glottoscope.study import Model
from glottoscope.workspace.store import Stamp
from orchestration.instance import sync_partitions
from orchestration.runs import PARTITION_TAG, runs_in_flight

# Dagster writes these tags on what a run materialises, and works out staleness from them.
_VERSION, _CODE = "dagster/data_version", "dagster/code_version"
_INPUT_VERSION, _INPUT_EVENT = "dagster/input_data_version/", "dagster/input_event_pointer/"
_SPECS = {spec.key.path[0]: spec for analysis in ANALYSES for spec in specs(analysis)}
Records = dict[str, dg.EventLogRecord | None]  # asset -> its latest event


def record_plan(instance: dg.DagsterInstance, plan: Plan, only: Collection[str] | None = None) -> None:
    """Records what the history lacks, for all models or `only` these. A model with a run in flight is left to it."""
    sync_partitions(instance, plan.project.study)
    shared: Records = {}
    for key, version, metadata in source_versions(plan):
        shared[key] = _latest(instance, key)
        if _tags(shared[key]).get(_VERSION) != version:
            shared[key] = _report(instance, dg.AssetObservation(key, metadata=metadata, tags={_VERSION: version}))
    busy = {run.tags.get(PARTITION_TAG) for run in runs_in_flight(instance)}
    models = [own for own in plan.project.study.models if own.name not in busy and (only is None or own.name in only)]
    recorded = {model: _record_model(instance, plan, model, shared) for model in models}

    # An asset's page shows its latest event, which should have a row count and a preview if any partition has.
    for name, step in STEPS.items():
        model = next((own for own in models if (name, own.name) in plan.partitions), None)
        if model and _tags(_latest(instance, name)).get(_VERSION) == NOT_APPLICABLE:
            _record_partition(instance, plan, step, model, plan.partitions[name, model.name], recorded[model])


def _record_model(instance: dg.DagsterInstance, plan: Plan, model: Model, shared: Records) -> Records:
    """Returns the latest events of the model's partitions and of their sources."""
    states = _states(plan, model)
    latest = shared | {name: _latest(instance, name, model.name) for name in (MODEL_INPUTS, *STEPS)}
    looks_fresh = [name for name in STEPS if not states[name] and _has_seen(latest, name, MODEL_INPUTS)]
    if looks_fresh or not latest[MODEL_INPUTS]:
        why = plan.errors.get(model.name) or "; ".join(dict.fromkeys(plan.work.get(model.name, {}).values()))
        metadata, tags = {"change": why} if looks_fresh else {}, {_VERSION: uuid.uuid4().hex}
        latest[MODEL_INPUTS] = _report(instance, dg.AssetObservation(MODEL_INPUTS, None, metadata, model.name, tags))
    for name, step in STEPS.items():
        if state := states[name]:
            tags, version = _tags(latest[name]), state.id if isinstance(state, Stamp) else NOT_APPLICABLE
            is_same = (tags.get(_VERSION), tags.get(_CODE)) == (version, _SPECS[name].code_version)
            if not is_same or not all(_has_seen(latest, name, parent) for parent in _parents(name)):
                latest[name] = _record_partition(instance, plan, step, model, state, latest)
    return latest


def _states(plan: Plan, model: Model) -> dict[str, Stamp | str | None]:
    """Returns for each step its current stamp, or the reason why it does not apply, or None if it is stale."""
    reasons = {
        own.analysis: own.note for own in plan.statuses if (own.model, own.status) == (model.name, NOT_APPLICABLE)
    }
    is_sound = model.name not in plan.errors
    return {
        step.name: reasons.get(analysis.name)
        or step.lacked_by(plan.project.inputs(model))
        or (
            plan.project.partitions(model).stamp(step)
            if is_sound and step not in plan.work.get(model.name, ())
            else None
        )
        for analysis in ANALYSES
        for step in analysis.steps
    }


def _record_partition(
    instance: dg.DagsterInstance, plan: Plan, step: Step, model: Model, state: Stamp | str, latest: Records
) -> dg.EventLogRecord | None:
    version, metadata = describe_partition(plan.project, step, model, state)
    metadata.setdefault("status", "Found current in the workspace, and not made again.")
    tags = {_VERSION: version, _CODE: str(_SPECS[step.name].code_version)}
    for parent in _parents(step.name):
        event = latest[parent]
        tags[_INPUT_VERSION + parent] = _tags(event).get(_VERSION, "NULL")
        tags[_INPUT_EVENT + parent] = str(event.storage_id) if event else "NULL"
    return _report(instance, dg.AssetMaterialization(step.name, metadata["status"], metadata, model.name, tags))


def _parents(asset: str) -> list[str]:
    return [dep.asset_key.path[0] for dep in _SPECS[asset].deps]


def _has_seen(latest: Records, asset: str, parent: str) -> bool:
    """Says whether the asset's latest event rests on its parent's latest."""
    seen, event = _tags(latest[asset]).get(_INPUT_EVENT + parent, ""), latest[parent]
    return bool(seen) and (event is None or (seen.isdigit() and int(seen) >= event.storage_id))


def _latest(instance: dg.DagsterInstance, asset: str, model: str | None = None) -> dg.EventLogRecord | None:
    fetch = instance.fetch_materializations if asset in STEPS else instance.fetch_observations
    records = fetch(dg.AssetRecordsFilter(dg.AssetKey(asset), [model] if model else None), limit=1).records
    return records[0] if records else None


def _report(
    instance: dg.DagsterInstance, event: dg.AssetObservation | dg.AssetMaterialization
) -> dg.EventLogRecord | None:
    instance.report_runless_asset_event(event)
    return _latest(instance, event.asset_key.path[0], event.partition)


def _tags(record: dg.EventLogRecord | None) -> dict[str, str]:
    event = record and (record.asset_materialization or record.asset_observation)
    return dict(event.tags or {}) if event else {}
