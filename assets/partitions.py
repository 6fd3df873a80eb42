"""What the analyses' assets share: one partition for each model, made only if it is not current."""

from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from assets.reporting import clear_failures, column_schema, describe_file
from glottoscope.workspace.declaration import Analysis, Step
from glottoscope.workspace.making import make_partition
from glottoscope.workspace.project import Project

# Dynamic, so that a model added to the study needs no reload. Shared, so that one backfill can mix unlike models.
MODELS = dg.DynamicPartitionsDefinition(name="model")
_CURRENT = (
    "Already current, so it was not made again. To force that, shift-click Materialize and set `force: true`, "
    "or use `glottoscope run --model NAME --force`."
)
Results = Iterator[dg.MaterializeResult]


class Options(dg.Config):
    force: bool = Field(default=False, description="Make current partitions again, and ask a server again too.")


def specs(analysis: Analysis) -> list[dg.AssetSpec]:
    """An asset for each step. They share one op, since Dagster would skip all that follows a current one."""
    return [
        dg.AssetSpec(
            step.name,
            description=step.description,
            deps=[*step.corpora, *(own.name for own in step.upstream)],
            group_name=analysis.name,
            kinds={"parquet"},
            partitions_def=MODELS,
            code_version=str(step.version),
            metadata=column_schema(step.schema),
            skippable=True,
        )
        for step in analysis.steps
    ]


def make_selected(context: dg.AssetExecutionContext, options: Options, project: Project, analysis: Analysis) -> Results:
    """The steps that the run selects, in order, for the partition's model."""
    with clear_failures():
        model = project.study.model(context.partition_key)
        reason = project.why_not(analysis, model)
        for step in (step for step in analysis.steps if dg.AssetKey(step.name) in context.selected_asset_keys):
            if reason:
                yield from _left_as_it_is(context, step, f"Not applicable to {model.name}. {reason}", "not applicable")
            elif stamp := make_partition(project, step, model, options.force):
                metadata = describe_file(project.partition(step, model), stamp)
                version = dg.DataVersion(stamp.fingerprint)
                yield dg.MaterializeResult(asset_key=step.name, metadata=metadata, data_version=version)
            elif stamp := project.stamp(step, model):
                yield from _left_as_it_is(context, step, _CURRENT, stamp.fingerprint)


def _left_as_it_is(context: dg.AssetExecutionContext, step: Step, status: str, version: str) -> Results:
    """An observation. Only a backfill of assets gets a result instead, as Dagster would otherwise call it failed."""
    context.log.info(f"{step.name}: {status}")
    metadata, backfill_id = {"status": status}, context.run.tags.get("dagster/backfill")
    backfill = context.instance.get_backfill(backfill_id) if backfill_id else None
    if backfill and backfill.is_asset_backfill:
        yield dg.MaterializeResult(asset_key=step.name, metadata=metadata, data_version=dg.DataVersion(version))
    else:
        context.log_event(dg.AssetObservation(step.name, status, metadata, context.partition_key))
