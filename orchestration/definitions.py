"""The asset graph, jobs and resources of one study in one workspace."""

import logging
from pathlib import Path

import dagster as dg
from dagster_duckdb import DuckDBResource

from assets.corpora import corpus_assets, outside_inputs
from assets.models import model_assets
from assets.report import report_asset
from assets.warehouse import published_tables, warehouse_assets
from glottoscope.study import load_study
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.project import Project
from orchestration.automation import MODELS, automation
from orchestration.building import WarehouseBuilder
from orchestration.dbt import load_manifest
from orchestration.instance import mark_alive


def build_definitions(study: Path, workspace: Workspace, logger: logging.Logger | None = None) -> dg.Definitions:
    """`logger` takes the runs' messages in place of the console."""

    @dg.resource
    def project(context: dg.InitResourceContext) -> Project:
        """The study as it is when the run starts."""
        mark_alive(workspace, str(context.run_id))
        workspace.sweep()
        return Project(load_study(study), workspace)

    @dg.resource(required_resource_keys={"project"})
    def builder() -> WarehouseBuilder:
        return WarehouseBuilder(study, workspace)

    manifest = load_manifest(workspace)
    per_model, warehouse = model_assets(MODELS), warehouse_assets(manifest)
    report = report_asset(published_tables(manifest))
    job = dg.define_asset_job(
        "study",
        selection=[*corpus_assets, *per_model, warehouse, report],
        description="Everything, from the corpora to the report. The schedule and the CLI run its stale parts.",
    )
    schedule, sensor = automation(study, workspace, job, [*warehouse.keys, report.key])
    return dg.Definitions(
        assets=[*outside_inputs, *corpus_assets, *per_model, warehouse, report],
        jobs=[job],
        schedules=[schedule],
        sensors=[sensor],
        resources={
            "project": project,
            "builder": builder,
            "duckdb": DuckDBResource(database=str(workspace.warehouse), connection_config={"access_mode": "read_only"}),
        },
        # A step in a process of its own costs ten seconds of imports.
        executor=dg.in_process_executor,
        loggers={"console": dg.LoggerDefinition(lambda _: logger)} if logger else None,
    )
