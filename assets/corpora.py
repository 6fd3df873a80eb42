"""The data sets, shared by all models."""

import dagster as dg

from assets.reporting import clear_failures, column_schema, not_applicable, stored
from glottoscope.workspace.corpora import READERS_VERSION, SCHEMAS
from glottoscope.workspace.project import Project

_DESCRIPTIONS = {
    "words": "The same concepts in many languages.",
    "sentences": "The same sentences in many languages.",
    "pos": "Words in their sentences, labelled with their part of speech.",
    "treebanks": "The same sentences in many languages, with their gold trees.",
    "questions": "The same questions in many languages, with any gold answers.",
    "facts": "The same facts in many languages, each with candidate answers.",
    "distances": "The study's own distances between languages, to correlate with beside URIEL's.",
    "wals": "The genus and family of each language.",
}


def _corpus_asset(key: str) -> dg.AssetsDefinition:
    @dg.asset(
        name=key,
        description=_DESCRIPTIONS[key],
        group_name="corpora",
        kinds={"parquet"},
        code_version=str(READERS_VERSION),
        metadata=column_schema(SCHEMAS[key]),
    )
    def corpus(project: dg.ResourceParam[Project]) -> dg.MaterializeResult:
        if key not in project.corpora:
            return not_applicable(f"The study has no `{key}` under `data`.")
        with clear_failures():
            return stored(project.workspace.corpus(key), project.corpora[key].materialize())

    return corpus


corpus_assets = [_corpus_asset(key) for key in SCHEMAS]

outside_inputs = [
    dg.AssetSpec("study", group_name="corpora", description="The study file: models, data sets and thresholds."),
    dg.AssetSpec(
        "uriel",
        group_name="corpora",
        description="URIEL's typological vectors and family tree, from lang2vec.",
    ),
]
