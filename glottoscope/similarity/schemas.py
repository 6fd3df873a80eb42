from glottoscope.columns import FLOAT, INT, LAYER, PAIR, Column, schema
from glottoscope.vectors.outputs import UNIT, vector_schema

EMBEDDINGS = vector_schema("The mean hidden state over the text's own subwords.")

PAIR_SIMILARITIES = schema(
    unit=UNIT,
    layer=LAYER,
    **PAIR,
    cosine=Column(FLOAT, "The mean over items of the cosine between translations."),
    centered_cosine=Column(FLOAT, "The same after subtracting the mean of the languages' mean vectors."),
    retrieval=Column(FLOAT, "The share of items whose translation is strictly nearest in both directions."),
    n_items=Column(INT, "Items that both languages have."),
)
