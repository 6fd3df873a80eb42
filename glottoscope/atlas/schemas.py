import pyarrow as pa

from glottoscope.columns import FLOAT, INT, LAYER, TEXT, Column, language, schema
from glottoscope.vectors.outputs import vector_schema

_COUNT = pa.int64()

SUBWORD_COUNTS = schema(
    language=language(),
    script=Column(TEXT, "The script of most of its sentences' letters."),
    n_sentences=Column(INT, "The study's sentences, the same in every language."),
    n_tokens=Column(_COUNT, "Their subwords, without special tokens."),
    n_characters=Column(_COUNT, "Their characters."),
    n_unknown_characters=Column(_COUNT, "Those that are dropped or unknown; null if the tokenizer cannot say."),
)

SENTENCE_LOSSES = schema(
    language=language(),
    item_id=Column(TEXT, "The sentence's id, the same in every language."),
    bits=Column(FLOAT, "The summed negative log₂ probability of its subwords, after the start token."),
    n_bytes=Column(INT, "Its length in UTF-8."),
)

TEXT_LOSSES = schema(
    language=language(),
    item_id=Column(TEXT, "The text's number among those of its language."),
    bits=Column(FLOAT, "The summed negative log₂ probability of its subwords."),
    n_bytes=Column(INT, "Its length in UTF-8."),
)

UNKNOWN_SHARES = schema(
    dataset=Column(TEXT, "`sentences` or `texts`."),
    language=language(),
    unknown_share=Column(
        FLOAT, "The share of characters that are dropped or unknown; null if the tokenizer cannot say."
    ),
)

WEIGHTED_VECTORS = vector_schema("The mean hidden state, in which the t-th token counts t times.")

ALIGNMENT_SCORES = schema(
    layer=LAYER,
    language=language(),
    mexa=Column(FLOAT, "The share of sentences that are strictly nearest to their English ones, and those to them."),
    n_items=Column(INT, "Sentences compared; 0 without English."),
)
