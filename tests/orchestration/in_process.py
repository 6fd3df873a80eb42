"""Dagster's definitions on an instance, without the daemon or the web server."""

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from glottoscope.planning.opening import open_project
from orchestration.build.builder import WarehouseBuilder
from orchestration.definitions import build_definitions
from orchestration.instance import sync_partitions
from tests.workspace.counting import make, project_in

ANSWERS = {"generations", "response_languages", "verdicts"}


def build(folder):
    """Makes what is stale and publishes the warehouse, without the seconds of a new process, Dagster and the report."""
    make(folder)
    project = project_in(folder)
    assert not (failed := WarehouseBuilder(project.study.path, project.workspace).build(()).failure), failed


class Dagster:
    def __init__(self, study, instance):
        self.study, self.instance, self.cursors = study, instance, {}
        self.restart()

    def restart(self):
        project = open_project(self.study / "study.yaml", self.study / "results")
        sync_partitions(self.instance, project.study)
        self.repository = build_definitions(project).get_repository_def()

    def materialize(self, job, assets=(), model=None, **config):
        return self.repository.get_job(job).execute_in_process(
            instance=self.instance,
            asset_selection=list(map(dg.AssetKey, assets)) or None,
            partition_key=model,
            run_config={"ops": {op: {"config": own} for op, own in config.items()}},
            raise_on_error=False,
        )

    def schedule(self):
        with dg.build_schedule_context(self.instance, repository_def=self.repository) as context:
            return requested(self.repository.get_schedule_def("backfill_stale_models").evaluate_tick(context))

    def tick(self, sensor):
        with dg.build_sensor_context(
            self.instance,
            self.cursors.get(sensor),
            repository_def=self.repository,
            instance_ref=self.instance.get_ref(),
        ) as context:
            result = self.repository.get_sensor_def(sensor).evaluate_tick(context)
        self.cursors[sensor] = result.cursor
        return result

    def sense(self):
        result = self.tick("publish_after_runs")
        self.run_keys = [run.run_key for run in result.run_requests]
        self.said = result.skip_message
        self.configs = [run.run_config for run in result.run_requests]
        return requested(result)

    def watch(self):
        events = self.tick("show_what_is_stale").asset_events
        for event in events:
            self.instance.report_runless_asset_event(event)
        return events

    def check(self, asset):
        self.watch()
        found = self.instance.get_latest_asset_check_evaluation_record(
            dg.AssetCheckKey(dg.AssetKey(asset), "is_current")
        )
        return found.evaluation.passed, found.evaluation.description

    def unsynced(self, assets=None):
        """Returns each asset and partition that is not FRESH, by what answers the web server's `staleStatus`."""
        self.watch()
        graph, models = self.repository.asset_graph, self.instance.get_dynamic_partitions("model")
        resolver = CachingStaleStatusResolver(self.instance, graph, LoadingContextForTest(self.instance))
        statuses = {
            (node.key.path[0], model): resolver.get_status(node.key, model).value
            for node in graph.asset_nodes
            if assets is None or node.key.path[0] in assets
            for model in (models if node.is_partitioned else [None])
        }
        return {key: status for key, status in statuses.items() if status != "FRESH"}


def requested(result):
    return {run.partition_key: {key.path[0] for key in run.asset_selection} for run in result.run_requests}


def statuses(result):
    """Returns what a run said of each asset, which is None where it made it."""
    events = [event.event_specific_data.materialization for event in result.get_asset_materialization_events()]
    return {own.asset_key.path[0]: own.metadata.get("status") and own.metadata["status"].value for own in events}


def made(result):
    return [asset for asset, status in statuses(result).items() if status is None]


def failure(result):
    return next(event.event_specific_data.error.message for event in result.all_events if event.is_step_failure)
