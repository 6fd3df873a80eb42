"""The asset graph, jobs and resources of one study in one workspace."""

import logging

import dagster as dg
from dagster_duckdb import DuckDBResource

import assets
from assets.freshness import freshness_checks
from assets.report import report_asset
from assets.warehouse import published_tables, warehouse_assets
from glottoscope.analyses import STEPS
from glottoscope.workspace.project import Project
from orchestration.automation import publishing_sensor, stale_models_schedule
from orchestration.dbt import load_manifest
from orchestration.resources import BuilderResource, ProjectResource
from orchestration.watching import watching_sensor


def build_definitions(project: Project, logger: logging.Logger | None = None) -> dg.Definitions:
    """Of the study, only `sql` and `schedule` are fixed here. `logger` takes the runs' messages from the console."""
    resource = ProjectResource(study=str(project.study.path), workspace=str(project.workspace.root))
    manifest = load_manifest(project.study, project.workspace)
    tables = published_tables(manifest)
    warehouse, report = warehouse_assets(manifest), report_asset(tables)

    models = dg.AssetSelection.assets(*STEPS).without_checks()
    outputs = [*warehouse.keys, report.key]
    results = dg.AssetSelection.assets(*outputs).without_checks() | dg.AssetSelection.checks(*warehouse.check_keys)
    return dg.Definitions(
        assets=[*dg.load_assets_from_package_module(assets, include_specs=True), warehouse, report],
        asset_checks=[freshness_checks(tables)],
        jobs=[
            dg.define_asset_job("models", models, description="Every analysis of a model, where it is not current."),
            dg.define_asset_job("publish", results, description="Builds and tests the warehouse, then the report."),
        ],
        schedules=[stale_models_schedule(resource, project.study.schedule, models | results, outputs)],
        sensors=[publishing_sensor(resource, models | results, outputs), watching_sensor(resource, tables)],
        resources={
            "project": resource,
            "builder": BuilderResource(project=resource),
            "duckdb": DuckDBResource(
                database=str(project.workspace.warehouse), connection_config={"access_mode": "read_only"}
            ),
        },
        # A step in a process of its own costs ten seconds of imports.
        executor=dg.in_process_executor,
        loggers={"console": dg.LoggerDefinition(lambda _: logger)} if logger else None,
    )
