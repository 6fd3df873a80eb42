import pyarrow as pa

from glottoscope.columns import ANSWER_KEY, BOOL, FLOAT, INT, Column, language, schema

FACT_RANKINGS = schema(
    **ANSWER_KEY,
    language=language(),
    scores=Column(pa.list_(FLOAT), "The mean log-probability of each candidate, in the file's order."),
    gold_index=Column(INT, "Which candidate is right, from 0."),
    is_correct=Column(BOOL, "Whether that one is strictly first."),
)
