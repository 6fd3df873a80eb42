"""Dagster's history is kept in step with the plan, so that its own marks of what is unsynced are true.

Dagster calls a partition stale when one of its inputs has had a new version since it was recorded. It knows neither
the study's settings nor which changes leave a result as it is. So `model_inputs` gets a new version when one of a
model's partitions goes stale, and the partitions that are still current are then recorded again.
"""

import uuid
from collections.abc import Collection, Iterable, Sequence

import dagster as dg

from assets.partitions import describe_partition, specs
from assets.sources import MODEL_INPUTS, source_versions
from glottoscope.planning.analyses import ANALYSES, STEPS
from glottoscope.planning.plan import NOT_APPLICABLE, WITHOUT_WEIGHTS, Plan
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
States = dict[str, Stamp | str | None]  # by step


def record_plan(instance: dg.DagsterInstance, plan: Plan, only: Collection[str] | None = None) -> None:
    """Records what the history lacks, for all models or `only` these. A model with a run in flight is left to it.

    A query costs far more than a row, so it goes asset by asset, and asks for all models at once.
    """
    sync_partitions(instance, plan.project.study)
    shared: Records = {}
    for key, version, metadata in source_versions(plan):
        shared[key] = _latest(instance, key)
        if _tags(shared[key]).get(_VERSION) != version:
            instance.report_runless_asset_event(dg.AssetObservation(key, metadata=metadata, tags={_VERSION: version}))
            shared[key] = _latest(instance, key)
    busy = {run.tags.get(PARTITION_TAG) for run in runs_in_flight(instance)}
    models = [own for own in plan.project.study.models if own.name not in busy and (only is None or own.name in only)]
    states = {model.name: _states(plan, model) for model in models}
    latest = {model.name: shared | dict.fromkeys((MODEL_INPUTS, *STEPS)) for model in models}

    def read(asset: str, names: Iterable[str]) -> None:
        for name, record in _latest_of_models(instance, asset, names).items():
            latest[name][asset] = record

    def report(asset: str, events: list[dg.AssetObservation] | list[dg.AssetMaterialization]) -> None:
        for event in events:
            instance.report_runless_asset_event(event)
        read(asset, (str(event.partition) for event in events))

    for asset in (MODEL_INPUTS, *STEPS):
        read(asset, latest)
    report(MODEL_INPUTS, [own for name in latest if (own := _new_inputs(plan, name, states[name], latest[name]))])
    for asset, step in STEPS.items():
        due = [own for own in models if _is_unrecorded(asset, states[own.name][asset], latest[own.name])]
        # An asset's page shows its latest event, which should have a row count and a preview if any partition has.
        due.sort(key=lambda own: isinstance(states[own.name][asset], Stamp))
        shown = next((own for own in models if (asset, own.name) in plan.partitions), None)
        if shown and not (due and isinstance(states[due[-1].name][asset], Stamp)):
            due += [shown] if due or _tags(_latest(instance, asset)).get(_VERSION) == NOT_APPLICABLE else []
        report(asset, [_materialization(plan, step, own, states[own.name][asset], latest[own.name]) for own in due])


def _new_inputs(plan: Plan, model: str, states: States, latest: Records) -> dg.AssetObservation | None:
    """Returns a new version of the model's inputs, if it has none or if a stale partition looks fresh without it."""
    looks_fresh = any(not states[name] and _has_seen(latest, name, MODEL_INPUTS) for name in STEPS)
    if not looks_fresh and latest[MODEL_INPUTS]:
        return None
    why = plan.errors.get(model) or "; ".join(dict.fromkeys(plan.work.get(model, {}).values()))
    return dg.AssetObservation(
        MODEL_INPUTS, None, {"change": why} if looks_fresh else {}, model, {_VERSION: uuid.uuid4().hex}
    )


def _is_unrecorded(asset: str, state: Stamp | str | None, latest: Records) -> bool:
    """Says whether the partition is current or does not apply, and the history does not show it so."""
    if not state:
        return False
    tags, version = _tags(latest[asset]), state.id if isinstance(state, Stamp) else NOT_APPLICABLE
    is_same = (tags.get(_VERSION), tags.get(_CODE)) == (version, _SPECS[asset].code_version)
    return not is_same or not all(_has_seen(latest, asset, parent) for parent in _parents(asset))


def _states(plan: Plan, model: Model) -> States:
    """Returns for each step its current stamp, or the reason why it does not apply, or None if it is stale."""
    reasons = {
        own.analysis: own.note for own in plan.statuses if (own.model, own.status) == (model.name, NOT_APPLICABLE)
    }
    is_sound = model.name not in plan.errors
    return {
        step.name: reasons.get(analysis.name)
        or step.lacked_by(plan.project.inputs(model))
        or (WITHOUT_WEIGHTS if step in plan.not_possible.get(model.name, ()) else None)
        or (
            plan.project.partitions(model).stamp(step)
            if is_sound and step not in plan.work.get(model.name, ())
            else None
        )
        for analysis in ANALYSES
        for step in analysis.steps
    }


def _materialization(
    plan: Plan, step: Step, model: Model, state: Stamp | str | None, latest: Records
) -> dg.AssetMaterialization:
    version, metadata = describe_partition(plan.project, step, model, state)
    metadata.setdefault("status", "Found current in the workspace, and not made again.")
    tags = {_VERSION: version, _CODE: str(_SPECS[step.name].code_version)}
    for parent in _parents(step.name):
        event = latest[parent]
        tags[_INPUT_VERSION + parent] = _tags(event).get(_VERSION, "NULL")
        tags[_INPUT_EVENT + parent] = str(event.storage_id) if event else "NULL"
    return dg.AssetMaterialization(step.name, metadata["status"], metadata, model.name, tags)


def _parents(asset: str) -> list[str]:
    return [dep.asset_key.path[0] for dep in _SPECS[asset].deps]


def _has_seen(latest: Records, asset: str, parent: str) -> bool:
    """Says whether the asset's latest event rests on its parent's latest."""
    seen, event = _tags(latest[asset]).get(_INPUT_EVENT + parent, ""), latest[parent]
    return bool(seen) and (event is None or (seen.isdigit() and int(seen) >= event.storage_id))


def _latest(instance: dg.DagsterInstance, asset: str) -> dg.EventLogRecord | None:
    return next(iter(_newest(instance, asset, None, 1)), None)


def _latest_of_models(instance: dg.DagsterInstance, asset: str, models: Iterable[str]) -> dict[str, dg.EventLogRecord]:
    """Returns the asset's latest event for each of these models that has one."""
    found: dict[str, dg.EventLogRecord] = {}
    waiting = set(models)
    while waiting and (records := _newest(instance, asset, sorted(waiting), len(waiting))):
        found |= {str(record.partition_key): record for record in reversed(records)}
        waiting -= found.keys()
    return found


def _newest(
    instance: dg.DagsterInstance, asset: str, models: list[str] | None, limit: int
) -> Sequence[dg.EventLogRecord]:
    fetch = instance.fetch_materializations if asset in STEPS else instance.fetch_observations
    return fetch(dg.AssetRecordsFilter(dg.AssetKey(asset), models), limit).records


def _tags(record: dg.EventLogRecord | None) -> dict[str, str]:
    event = record and (record.asset_materialization or record.asset_observation)
    return dict(event.tags or {}) if event else {}
