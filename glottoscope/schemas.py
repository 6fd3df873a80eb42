"""The columns of every Parquet table. `model` is not stored: it is the partition's folder."""

import pyarrow as pa

_TEXT, _INT, _FLOAT, _BOOL = pa.string(), pa.int32(), pa.float64(), pa.bool_()
_ANSWER_KEY = {"dataset": _TEXT, "prompt_code": _TEXT, "question_id": _TEXT}

# Corpora, after the study's `languages` and `limit`.

PARALLEL_TEXTS = pa.schema({"item_id": _TEXT, "language": _TEXT, "text": _TEXT})

QUESTIONS = pa.schema(
    {
        **_ANSWER_KEY,
        "language": _TEXT,
        "prompt": _TEXT,
        "english_prompt": _TEXT,  # the same question's English prompt, if the file has one
        "gold_answers": pa.list_(_TEXT),  # empty if the file gives none
        "choices": pa.list_(_TEXT),  # a closed set of answers; empty if the question is open
    }
)

POS_ROWS = pa.schema(
    {
        "language": _TEXT,
        "split": _TEXT,  # train, dev or test
        "text": _TEXT,  # the whole sentence
        "start": _INT,  # the probed word is text[start:end]
        "end": _INT,
        "label": _TEXT,
        "sentence_id": _TEXT,  # null in LINSPECTOR
    }
)

TREEBANKS = pa.schema(
    {
        "language": _TEXT,
        "sentence_id": _TEXT,
        "text": _TEXT,
        "starts": pa.list_(_INT),  # surface token i is text[starts[i]:ends[i]]
        "ends": pa.list_(_INT),
        "heads": pa.list_(_INT),  # index of the head token, -1 for the root
        "gold_tree": _TEXT,  # bracketed
        "is_punctuation": pa.list_(_BOOL),  # of each token
    }
)

FACTS = pa.schema(
    {
        **_ANSWER_KEY,
        "language": _TEXT,
        "prompt": _TEXT,  # holds <mask>
        "candidates": pa.list_(_TEXT),
        "gold_index": _INT,
    }
)

DISTANCES = pa.schema({"feature_set": _TEXT, "language_a": _TEXT, "language_b": _TEXT, "distance": _FLOAT})

WALS = pa.schema(
    {
        "wals_id": _TEXT,
        "iso639_3": _TEXT,
        "is_main_code": _BOOL,  # from ISO639P3code rather than ISO_codes
        "language": _TEXT,  # the key that the code normalises to
        "macrolanguage": _TEXT,
        "genus": _TEXT,
        "family": _TEXT,
    }
)

# Per-model assets.

EMBEDDINGS = pa.schema(
    {"unit": _TEXT, "language": _TEXT, "item_id": _TEXT, "layer": _INT, "vector": pa.list_(pa.float32())}
)

PAIR_SIMILARITIES = pa.schema(
    {
        "unit": _TEXT,  # word or sentence
        "layer": _INT,
        "language_a": _TEXT,  # language_a < language_b
        "language_b": _TEXT,
        "cosine": _FLOAT,
        "centered_cosine": _FLOAT,
        "retrieval": _FLOAT,
        "n_items": _INT,
    }
)

SURFACE_CONTROLS = pa.schema(
    {
        "texts": _TEXT,  # word, word_centered, sentence, sentence_centered, probe, tree or fact
        "language_a": _TEXT,  # language_a < language_b
        "language_b": _TEXT,
        "subwords": _FLOAT,
        "positions": _FLOAT,
        "script": _FLOAT,
    }
)

PROBE_RESULTS = pa.schema(
    {
        "layer": _INT,
        "source_language": _TEXT,
        "target_language": _TEXT,
        "accuracy": _FLOAT,
        "majority_accuracy": _FLOAT,
        "n_train": _INT,
        "n_test": _INT,
        "best_epoch": _INT,
    }
)

INDUCED_TREES = pa.schema(
    {
        "measure": _TEXT,  # attention_jsd or hidden_cosine
        "layer": _INT,
        "language": _TEXT,
        "sentence_id": _TEXT,
        "tokens": pa.list_(_TEXT),
        "gaps": pa.list_(pa.float32()),
        "tree": _TEXT,  # bracketed
    }
)

TREE_COMPARISONS = pa.schema(
    {
        "measure": _TEXT,
        "layer": _INT,
        "input_language": _TEXT,
        "gold_language": _TEXT,
        "distance": _FLOAT,
        "normalized_distance": _FLOAT,
        "baseline_distance": _FLOAT,
        "bracket_f1": _FLOAT,  # this and the next two: null off the diagonal
        "left_branching_f1": _FLOAT,
        "right_branching_f1": _FLOAT,
        "n_sentences": _INT,
    }
)

GENERATIONS = pa.schema(
    {
        **_ANSWER_KEY,
        "language": _TEXT,
        "prompt": _TEXT,  # null for imported answers without one
        "response": _TEXT,  # as the model gave it; null for imported rows that have only a label or verdict
        "is_truncated": _BOOL,  # stopped by max_new_tokens; null if imported
        "imported_label": _TEXT,  # detected_language of an answer file
        "imported_verdict": _TEXT,  # is_correct or eval_completion of an answer file, as written
    }
)

RESPONSE_LANGUAGES = pa.schema(
    {
        **_ANSWER_KEY,
        "kind": _TEXT,  # cut_off, empty, echo, loop, unclear or answer; null with neither response nor label
        "label": _TEXT,  # as the identifier or the answer file gave it, whatever the kind
        "label_source": _TEXT,  # "imported" or the identifier's name; null with neither response nor label
        "label_language": _TEXT,  # the label's key; null if it names no language
        "response_language": _TEXT,  # the same if the kind is `answer`, and otherwise null
        "candidate_languages": pa.list_(_TEXT),  # that an unclear response may be in; empty if it could be any
        "prompt_script": _TEXT,  # that the prompt's code names or implies, as `scripts.letters_script` gives it
        "response_script": _TEXT,  # of most of its letters; null without letters
        "line_identifier": _TEXT,  # the name of the identifier that read the lines; null if none did
        "line_languages": pa.list_(pa.list_(_TEXT)),  # for each kept line, the languages that it may be in
        "has_english_word": _BOOL,  # in lower case, of four or more letters; null without a response
        "has_label_for_prompt": _BOOL,  # the identifier can name the prompt's language; null if none read the row
        "is_prompt_checked": _BOOL,  # our identifier labelled this row, and read its prompt too
        "identified_prompt_language": _TEXT,  # what it made of the prompt; null if unidentified or unchecked
    }
)

VERDICTS = pa.schema(
    {
        **_ANSWER_KEY,
        "is_correct": _BOOL,  # null if unscored
        "verdict_source": _TEXT,  # imported, gold or judge; null if nothing could score the row
        "reply": _TEXT,  # the judge's or the answer file's own words
        "is_scorable": _BOOL,  # it has a verdict, or is cut off and would have had one
    }
)

FACT_RANKINGS = pa.schema(
    {
        **_ANSWER_KEY,
        "language": _TEXT,
        "scores": pa.list_(_FLOAT),  # mean log-probability of each candidate, in the file's order
        "gold_index": _INT,
        "is_correct": _BOOL,
    }
)
