import pyarrow as pa

from glottoscope.columns import BOOL, FLOAT, Column, schema
from glottoscope.corpora.schemas import RANKED

_SCORES = schema(
    log_probabilities=Column(pa.list_(FLOAT), "The summed log-probability of each choice, in their order."),
    is_correct=Column(BOOL, "Whether the right one is strictly first."),
)
CHOICE_RANKINGS = pa.schema([*RANKED, *_SCORES])
