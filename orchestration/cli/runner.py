"""The command's Dagster runs take place in its own process, and are recorded in the workspace's instance."""

import logging
import uuid
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import dagster as dg

from assets.warehouse import leaving_out
from glottoscope.planning.analyses import ANALYSES
from glottoscope.planning.opening import open_project
from glottoscope.planning.plan import Plan
from orchestration.cli.logs import describe_crash
from orchestration.cli.stopping import was_signalled
from orchestration.definitions import build_definitions, model_definitions
from orchestration.instance import open_instance
from orchestration.runs import COMMAND_TAG, mark_alive
from orchestration.staleness import record_plan

_LOGGER = logging.getLogger("runs")


class Runner:
    """A runner makes partitions and publishes. It returns a message for each different failure."""

    def __init__(self, study: Path, workspace: Path) -> None:
        self._project = open_project(study, workspace)
        self._instance = open_instance(self._project.workspace)

    @cached_property
    def _models(self) -> dg.JobDefinition:
        return model_definitions(self._project, _LOGGER).resolve_job_def("models")

    def record(self, plan: Plan, models: Collection[str]) -> None:
        """Tells Dagster of these models and their inputs, before they are measured."""
        record_plan(self._instance, plan, models)

    def measure(self, model: str, steps: Sequence[str], is_forced: bool) -> list[str]:
        analyses = [own.name for own in ANALYSES if any(step.name in steps for step in own.steps)]
        config = {"ops": {name: {"config": {"force": is_forced}} for name in analyses}}
        try:
            return self._run(_part_of(self._models, steps), config, model)
        except dg.DagsterUnknownPartitionError:
            return [f"It was taken out of {self._project.study.path} during this run."]

    def publish(self, failed: Collection[str], only_report: bool) -> list[str]:
        # The user may have gone on with their SQL while the models ran.
        project = open_project(self._project.study.path, self._project.workspace.root)
        job = build_definitions(project, _LOGGER).resolve_job_def("publish")
        return self._run(_part_of(job, ["report"]), {}) if only_report else self._run(job, leaving_out(failed))

    def _run(self, job: dg.JobDefinition, config: dict[str, Any], model: str | None = None) -> list[str]:
        mark_alive(self._project.workspace, run_id := str(uuid.uuid4()))
        result = job.execute_in_process(
            config | {"loggers": {"console": {}}},
            self._instance,
            partition_key=model,
            raise_on_error=False,
            run_id=run_id,
            tags={COMMAND_TAG: "run"},
        )
        failures = [event for event in result.all_events if event.is_step_failure]
        messages = [_message(event) for event in failures or result.all_events if event.is_failure]
        if was_signalled() or "KeyboardInterrupt" in messages or result.dagster_run.status.name == "CANCELED":
            raise KeyboardInterrupt
        return list(dict.fromkeys(filter(None, messages))) or ([] if result.success else ["The run failed."])


def _part_of(job: dg.JobDefinition, assets: Sequence[str]) -> dg.JobDefinition:
    """Returns the job for these assets alone, without the check `is_current`, which a sensor keeps up to date."""
    return job.get_subset(asset_selection=set(map(dg.AssetKey, assets)), asset_check_selection=set())


def _message(event: dg.DagsterEvent) -> str | None:
    error = getattr(event.event_specific_data, "error", None)
    if error is None:
        return None
    if error.cls_name in ("DagsterExecutionInterruptedError", "KeyboardInterrupt"):
        return "KeyboardInterrupt"
    if error.cls_name == "Failure":
        return error.message.partition(": ")[2].strip()
    return describe_crash(event.step_key or "The run", (error.cause or error).message.strip())


@cache
def runner_for(study: Path, workspace: Path) -> Runner:
    """Returns this process's one runner, since loading the definitions takes seconds."""
    return Runner(study, workspace)
