"""What a study starts from. Dagster does not make these: it observes them."""

import dagster as dg

from assets.reporting import column_schema
from glottoscope.corpora.formats import FORMATS

corpora = [
    dg.AssetSpec(key, description=own.description, group_name="corpora", metadata=column_schema(own.schema))
    for key, own in FORMATS.items()
]
study = dg.AssetSpec("study", group_name="corpora", description="The study file: models, data sets and thresholds.")
uriel = dg.AssetSpec(
    "uriel", group_name="corpora", description="URIEL's typological vectors and family tree, from lang2vec."
)
