"""The sources are what a study starts from. Dagster does not make them: it observes them."""

import warnings
from collections.abc import Iterator
from typing import Any

import dagster as dg

from assets.reporting import clear_failures, column_schema, describe_file
from glottoscope.corpora.formats import FORMATS
from glottoscope.planning.plan import Plan
from glottoscope.planning.project import Project

warnings.filterwarnings("ignore", "Function `multi_observable_source_asset`", dg.BetaWarning)

# The partitions are dynamic, so that a model added to the study needs no reload. All assets share them, so that one
# backfill can mix unlike models.
MODELS = dg.DynamicPartitionsDefinition(name="model")
MODEL_INPUTS = "model_inputs"

model_inputs = dg.AssetSpec(
    MODEL_INPUTS,
    group_name="corpora",
    partitions_def=MODELS,
    description="A model's weights or answers, and the settings that apply to it. It gets a new version whenever one "
    "of the model's results goes stale.",
)


def _specs() -> list[dg.AssetSpec]:
    return [
        *(
            dg.AssetSpec(key, description=own.description, metadata=column_schema(own.schema))
            for key, own in FORMATS.items()
        ),
        dg.AssetSpec(
            "study", description="The study with its own SQL. Its version is that of the warehouse it would give."
        ),
        dg.AssetSpec("uriel", description="URIEL's typological vectors and family tree, from lang2vec."),
    ]


@dg.multi_observable_source_asset(specs=_specs(), group_name="corpora", can_subset=True)
def sources(context: dg.AssetExecutionContext, project: dg.ResourceParam[Project]) -> Iterator[dg.ObserveResult]:
    """Notes the version of each data set, and of the study."""
    with clear_failures():
        for key, version, metadata in source_versions(Plan(project)):
            if dg.AssetKey(key) in context.selected_asset_keys:
                yield dg.ObserveResult(asset_key=key, data_version=dg.DataVersion(version), metadata=metadata)


def source_versions(plan: Plan) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yields the key, the data version and the metadata of each source that all models share."""
    for key in FORMATS:
        if stamp := plan.corpora.get(key):
            yield key, stamp.fingerprint, describe_file(plan.project.workspace.corpus(key), stamp)
        else:
            yield key, "not downloaded yet" if key in plan.project.corpora else "not in the study", {}
    yield "study", plan.fingerprint, {}
    yield "uriel", "bundled", {}
