import pyarrow as pa

from glottoscope.columns import FLOAT, INT, LAYER, PAIR, TEXT, Column, schema

_UNIT = Column(TEXT, "`word` or `sentence`.")

EMBEDDINGS = schema(
    unit=_UNIT,
    language=Column(TEXT, "The language's key."),
    item_id=Column(TEXT, "The concept's or sentence's id, the same in every language."),
    layer=LAYER,
    vector=Column(pa.list_(pa.float32()), "The mean hidden state over the text's own subwords."),
)

PAIR_SIMILARITIES = schema(
    unit=_UNIT,
    layer=LAYER,
    **PAIR,
    cosine=Column(FLOAT, "The mean over items of the cosine between translations."),
    centered_cosine=Column(FLOAT, "The same after subtracting the mean of the languages' mean vectors."),
    retrieval=Column(FLOAT, "The share of items whose translation is strictly nearest in both directions."),
    n_items=Column(INT, "Items that both languages have."),
)
