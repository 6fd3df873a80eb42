"""What each model produces. One partition per model."""

import dagster as dg

from assets.reporting import clear_failures, column_schema, not_applicable, stored
from glottoscope.workspace.passes import materialize
from glottoscope.workspace.project import Project
from glottoscope.workspace.steps import STEPS, Step


def model_assets(models: dg.PartitionsDefinition) -> list[dg.AssetsDefinition]:
    return [_model_asset(step, models) for step in STEPS.values()]


def _model_asset(step: Step, models: dg.PartitionsDefinition) -> dg.AssetsDefinition:
    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.analysis.name,
        kinds={"parquet"},
        deps=[*step.corpora, *step.upstream],
        partitions_def=models,
        code_version=str(step.version),
        metadata=column_schema(step.schema),
    )
    def partition(context: dg.AssetExecutionContext, project: dg.ResourceParam[Project]) -> dg.MaterializeResult:
        with clear_failures():
            model = project.study.model(context.partition_key)
            if reason := project.why_not(step.analysis, model):
                return not_applicable(reason)
            return stored(project.workspace.partition(step.name, model.name), materialize(project, step, model))

    return partition
