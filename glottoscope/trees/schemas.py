import pyarrow as pa

from glottoscope.columns import FLOAT, INT, LAYER, TEXT, Column, language, schema

_MEASURE = Column(TEXT, "What the gaps come from: `attention_jsd` or `hidden_cosine`.")

INDUCED_TREES = schema(
    measure=_MEASURE,
    layer=LAYER,
    language=Column(TEXT, "The language's key."),
    sentence_id=Column(TEXT, "The sentence's sent_id."),
    tokens=Column(pa.list_(TEXT), "Its surface tokens."),
    gaps=Column(pa.list_(pa.float32()), "The gap between each token and the next."),
    tree=Column(TEXT, "The tree that splits at the largest gaps, bracketed."),
)

TREE_COMPARISONS = schema(
    measure=_MEASURE,
    layer=LAYER,
    input_language=language("The language that the model read."),
    gold_language=language("The language of the gold trees."),
    distance=Column(FLOAT, "The mean edit distance between the two trees of a sentence."),
    normalized_distance=Column(FLOAT, "The mean after dividing each by the two trees' nodes."),
    baseline_distance=Column(FLOAT, "The mean distance of trees from random gaps."),
    bracket_f1=Column(FLOAT, "Span F1 without punctuation; null unless the two languages are the same."),
    left_branching_f1=Column(FLOAT, "That of a left-branching tree."),
    right_branching_f1=Column(FLOAT, "That of a right-branching tree."),
    n_sentences=Column(INT, "Sentences compared."),
)
