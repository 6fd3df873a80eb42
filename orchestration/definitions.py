"""The asset graph, the jobs and the resources of one study in one workspace."""

import logging

import dagster as dg

import assets
from assets.freshness import freshness_checks
from assets.report import report_asset
from assets.warehouse import Manifest, published_tables, warehouse_assets
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.project import Project
from orchestration.build.dbt import load_manifest
from orchestration.resources import BuilderResource, ProjectResource, WarehouseResource
from orchestration.ui.automation import Outputs, publishing_sensor, stale_models_schedule
from orchestration.ui.pacing import cron_of
from orchestration.ui.watching import watching_sensor

_MODELS = dg.AssetSelection.assets(*STEPS).without_checks()


def model_definitions(project: Project, logger: logging.Logger | None = None) -> dg.Definitions:
    """Returns the part before the warehouse, which loads sooner. `logger` takes the runs' messages from the console."""
    return dg.Definitions(
        assets=dg.load_assets_from_package_module(assets, include_specs=True),
        jobs=[
            dg.define_asset_job("models", _MODELS, description="Every analysis of a model, where it is not current.")
        ],
        resources={"project": ProjectResource(study=str(project.study.path), workspace=str(project.workspace.root))},
        # A step in a process of its own costs ten seconds of imports.
        executor=dg.in_process_executor,
        loggers={"console": dg.LoggerDefinition(lambda _: logger)} if logger else None,
    )


def build_definitions(
    project: Project, logger: logging.Logger | None = None, manifest: Manifest | None = None
) -> dg.Definitions:
    """Returns the whole graph. Of the study it fixes only `schedule`, and `sql` unless `manifest` is given."""
    models = model_definitions(project, logger)
    resource = (models.resources or {})["project"]  # the same object, or a run would open it twice
    manifest = manifest or load_manifest(project.study, project.workspace)
    tables = published_tables(manifest)
    warehouse, report = warehouse_assets(manifest), report_asset(tables)

    outputs = Outputs([*warehouse.keys, report.key], list(warehouse.check_keys))
    results = dg.AssetSelection.assets(*outputs.assets).without_checks() | dg.AssetSelection.checks(*outputs.tests)
    publishing = dg.Definitions(
        assets=[warehouse, report],
        asset_checks=[freshness_checks(tables)],
        jobs=[dg.define_asset_job("publish", results, description="Builds and tests the warehouse, then the report.")],
        schedules=[stale_models_schedule(resource, cron_of(project.as_written), outputs)],
        sensors=[publishing_sensor(resource, outputs), watching_sensor(resource, tables)],
        resources={
            "builder": BuilderResource(project=resource),
            "duckdb": WarehouseResource(
                workspace=str(project.workspace.root),
                database=str(project.workspace.for_databases / project.workspace.warehouse.name),
                connection_config={"access_mode": "read_only"},
            ),
        },
    )
    return dg.Definitions.merge(models, publishing)
