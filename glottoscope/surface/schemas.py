from glottoscope.columns import FLOAT, PAIR, TEXT, Column, schema

SURFACE_CONTROLS = schema(
    texts=Column(TEXT, "What was compared: `word`, `sentence` and their `_centered` forms, `probe`, `tree` or `fact`."),
    **PAIR,
    subwords=Column(FLOAT, "1 − cosine, with a random vector for each subword."),
    positions=Column(FLOAT, "The same with one for each position added."),
    script=Column(FLOAT, "0 if both languages are mostly in one script, and otherwise 1."),
)
