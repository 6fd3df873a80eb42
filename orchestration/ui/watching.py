"""This sensor keeps the UI in step with the study and the workspace. It starts no runs."""

from collections.abc import Iterable

import dagster as dg

from assets.freshness import CHECK, findings
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.workspace.digests import digest
from orchestration.instance import sync_partitions
from orchestration.resources import ProjectResource
from orchestration.staleness import record_plan
from orchestration.ui.following import mistake_in_sql
from orchestration.ui.pacing import SENSOR_SECONDS, TOO_SOON, Pace


def watching_sensor(study: ProjectResource, tables: list[str]) -> dg.SensorDefinition:
    pace = Pace()

    @dg.sensor(minimum_interval_seconds=SENSOR_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def show_what_is_stale(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Adds the study's models as partitions, marks what is unsynced, and updates the checks `is_current`."""
        instance, plan, fingerprint = context.instance, None, None
        try:
            project = study.open()
            project.study.require_sound()
            sync_partitions(instance, project.study)  # first, since a plan reads a new checkpoint's weights whole
            if pace.is_too_soon(project.study):
                return dg.SensorResult(skip_reason=TOO_SOON)
            plan = Plan(project)
            found, fingerprint = findings(plan, tables), plan.fingerprint
            if mistake := mistake_in_sql(plan.project):
                found |= dict.fromkeys([*tables, "report"], (False, mistake))
        except GlottoscopeError as error:
            found = dict.fromkeys([*STEPS, *tables, "report"], (False, str(error)))
        # Comparing with the history takes hundreds of queries, so it waits for a change to the plan or to a run.
        runs = instance.get_run_records(limit=1, order_by="update_timestamp")
        state = digest([fingerprint, found, [(str(run.update_timestamp), run.dagster_run.status.name) for run in runs]])
        if state == context.cursor:
            return dg.SensorResult(skip_reason="Nothing has changed.")
        if plan and fingerprint:
            record_plan(instance, plan)
        shown = _shown_findings(instance, found)
        events = [
            dg.AssetCheckEvaluation(dg.AssetKey(name), CHECK, is_current, description=why)
            for name, (is_current, why) in found.items()
            if why != shown.get(name)
        ]
        return dg.SensorResult(asset_events=events, cursor=state)

    return show_what_is_stale


def _shown_findings(instance: dg.DagsterInstance, assets: Iterable[str]) -> dict[str, str | None]:
    """Returns what the UI says of each asset. It shows a check only if that is newer than the asset's last event."""
    keys = [dg.AssetKey(name) for name in assets]
    checks = instance.event_log_storage.get_latest_asset_check_execution_by_key(
        [dg.AssetCheckKey(key, CHECK) for key in keys]
    )
    made = instance.get_latest_materialization_events(keys)
    return {
        key.asset_key.path[0]: check.evaluation.description
        for key, check in checks.items()
        if isinstance(check.evaluation, dg.AssetCheckEvaluation)
        and not ((event := made.get(key.asset_key)) and event.timestamp >= check.create_timestamp)
    }
