"""Dagster runs in this process, recorded in the workspace's instance so that the UI shows them."""

import logging
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import dagster as dg

from glottoscope.study import load_study
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.project import Project
from orchestration.automation import CLI_TAG, record_inapplicable, sync_partitions
from orchestration.definitions import build_definitions
from orchestration.instance import open_instance


class Runner:
    def __init__(self, study: Path, workspace: Workspace) -> None:
        self.instance = open_instance(workspace)
        project = Project(load_study(study), workspace)
        sync_partitions(self.instance, project.study)
        record_inapplicable(self.instance, project)
        definitions = build_definitions(study, workspace, logging.getLogger("runs"))
        self.job = definitions.resolve_job_def("study")
        specs = definitions.resolve_all_asset_specs()
        self.tables = [spec.key.path[0] for spec in specs if spec.group_name == "warehouse"]

    def materialize(self, assets: Iterable[str], model: str | None = None) -> list[str]:
        """Returns a message for each different failure."""
        result = self.job.execute_in_process(
            instance=self.instance,
            partition_key=model,
            asset_selection=[dg.AssetKey(name) for name in assets],
            run_config={"loggers": {"console": {}}},
            tags={CLI_TAG: "run"},
            raise_on_error=False,
        )
        failures = [event for event in result.all_events if event.is_step_failure]
        messages = [_message(event) for event in failures or result.all_events if event.is_failure]
        if "KeyboardInterrupt" in messages or result.dagster_run.status == dg.DagsterRunStatus.CANCELED:
            raise KeyboardInterrupt
        return list(dict.fromkeys(filter(None, messages))) or ([] if result.success else ["The run failed."])


def _message(event: dg.DagsterEvent) -> str | None:
    error = getattr(event.event_specific_data, "error", None)
    if error is None:
        return None
    if error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
        return "KeyboardInterrupt"
    if error.cls_name == "Failure":
        return error.message.partition(": ")[2].strip()
    cause = (error.cause or error).message.strip()
    return f"{event.step_key or 'The run'} failed with {cause} (the workspace's logs folder has the traceback)"


@cache
def runner_for(study: Path, workspace: Workspace) -> Runner:
    """One per process: loading the definitions takes seconds."""
    return Runner(study, workspace)
