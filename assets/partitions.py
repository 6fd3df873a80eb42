"""The analyses' assets have one partition for each model, which is made only if it is not current."""

from collections.abc import Iterator
from typing import Any

import dagster as dg
from pydantic import Field

from assets.reporting import clear_failures, column_schema, describe_file
from assets.sources import MODEL_INPUTS, MODELS
from glottoscope.errors import GlottoscopeError
from glottoscope.planning.plan import NOT_APPLICABLE, WITHOUT_WEIGHTS
from glottoscope.planning.project import Project
from glottoscope.steps.declaration import Analysis, Step
from glottoscope.steps.making import make_partition
from glottoscope.study import Model
from glottoscope.workspace.store import Stamp

_CURRENT = (
    "Already current, so it was not made again. To force that, shift-click Materialize and set `force: true`, "
    "or use `glottoscope run --model NAME --force`."
)
_ALL_THERE_IS = "Its weights are gone, so it stays as it is."
_NOT_KEPT = "`keep_vectors: false` deletes them once all that reads them is made. The partition stays current."
Results = Iterator[dg.MaterializeResult]


class Options(dg.Config):
    force: bool = Field(
        default=False,
        description="Make current partitions again, and ask a server again too. An interrupted force resumes; "
        "to begin afresh, materialise once without it first.",
    )


def specs(analysis: Analysis) -> list[dg.AssetSpec]:
    """Returns an asset for each step. They share one op, since Dagster would skip all that follows a current one."""
    return [
        dg.AssetSpec(
            step.name,
            description=step.description,
            deps=[MODEL_INPUTS, *step.corpora, *(own.name for own in step.upstream)],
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
    """Makes the steps that the run selects, in order, for the partition's model.

    A partition that is current, does not apply or is not possible is reported too, or Dagster would call a backfill
    failed.
    """
    with clear_failures():
        model = project.study.model(context.partition_key)
        inputs, partitions = project.inputs(model), project.partitions(model)
        for step in (step for step in analysis.steps if dg.AssetKey(step.name) in context.selected_asset_keys):
            reason = analysis.why_not(inputs) or step.lacked_by(inputs)
            made = None if reason else make_partition(partitions, step, options.force)
            # This is asked only now, as the weights can be deleted between two steps.
            if not reason and step in partitions.not_possible():
                made, reason = None, WITHOUT_WEIGHTS
            version, metadata = describe_partition(project, step, model, reason or made or partitions.stamp(step))
            if not made:
                status = metadata.get("status") or (_ALL_THERE_IS if inputs.is_gone else _CURRENT)
                context.log.info(f"{step.name}: {metadata.setdefault('status', status)}")
            yield dg.MaterializeResult(asset_key=step.name, metadata=metadata, data_version=dg.DataVersion(version))


def describe_partition(
    project: Project, step: Step, model: Model, state: Stamp | str | None
) -> tuple[str, dict[str, Any]]:
    """Returns a partition's data version and metadata. `state` is its stamp, or the reason why it has none."""
    if state is None:
        raise GlottoscopeError(f"Another run replaced {project.partitions(model).path(step)} meanwhile. Run again.")
    if isinstance(state, str):
        verdict = "Not possible for" if state == WITHOUT_WEIGHTS else "Not applicable to"
        return NOT_APPLICABLE, {"status": f"{verdict} {model.name}. {state}"}
    metadata = describe_file(project.partitions(model).path(step), state)
    if step.holds_vectors and not project.study.keep_vectors:
        metadata["vectors"] = _NOT_KEPT
    return state.id, metadata
