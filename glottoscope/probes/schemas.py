from glottoscope.columns import FLOAT, INT, LAYER, Column, language, schema

PROBE_RESULTS = schema(
    layer=LAYER,
    source_language=language("The language that the probe was trained on."),
    target_language=language("The language whose test split it labelled."),
    accuracy=Column(FLOAT, "The share of test words labelled right."),
    majority_accuracy=Column(FLOAT, "What always guessing the source's commonest label would get."),
    n_train=Column(INT, "Training words."),
    n_test=Column(INT, "Test words."),
    best_epoch=Column(INT, "The epoch whose weights were kept."),
)
