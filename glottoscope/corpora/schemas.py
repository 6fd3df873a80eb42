"""The columns of each corpus, after the study's `languages` and `limit`."""

import pyarrow as pa

from glottoscope.columns import ANSWER_KEY, BOOL, FLOAT, INT, PAIR, TEXT, Column, language, schema

PARALLEL_TEXTS = schema(
    item_id=Column(TEXT, "The concept's or sentence's id, the same in every language."),
    language=language(),
    text=Column(TEXT, "The word or sentence."),
)

HELD_OUT_TEXTS = schema(
    item_id=Column(TEXT, "The text's number among those of its language, from 1."),
    language=language(),
    text=Column(TEXT, "A line or a row of the file."),
)

QUESTIONS = schema(
    **ANSWER_KEY,
    language=language(),
    prompt=Column(TEXT, "The question, after its passage if it has one."),
    english_prompt=Column(TEXT, "The same question in English, if the file has it."),
    gold_answers=Column(pa.list_(TEXT), "The accepted answers; empty if the file gives none."),
    choices=Column(pa.list_(TEXT), "A closed set of answers; empty if the question is open."),
    context=Column(TEXT, "The passage that the question is about, if any."),
    instruction=Column(TEXT, "What is asked, with `{prompt}` for the prompt; null if the prompt is asked alone."),
    max_new_tokens=Column(INT, "The longest answer; null for the study's."),
    answer_pattern=Column(TEXT, "A regular expression that finds the answer in a response, if the source has one."),
    grade=Column(TEXT, "`judge` if the judge decides although there are gold answers."),
    rescore=Column(BOOL, "Whether our verdict replaces an imported one."),
)

RANKED = schema(
    **ANSWER_KEY,
    language=language(),
    prompt=Column(TEXT, "The text that the choices continue; empty for minimal pairs."),
    choices=Column(pa.list_(TEXT), "The possible answers, which all differ."),
    gold_index=Column(INT, "Which of them is right, from 0."),
)

POS_ROWS = schema(
    language=language(),
    split=Column(TEXT, "`train`, `dev` or `test`."),
    text=Column(TEXT, "The whole sentence."),
    start=Column(INT, "Where in it the probed word starts, in characters from 0."),
    end=Column(INT, "Where it ends."),
    label=Column(TEXT, "Its part of speech."),
    sentence_id=Column(TEXT, "The sentence's sent_id; null in LINSPECTOR."),
)

TREEBANKS = schema(
    language=language(),
    sentence_id=Column(TEXT, "The sentence's sent_id, the same in every language."),
    text=Column(TEXT, "The sentence."),
    starts=Column(pa.list_(INT), "Where each surface token starts, in characters from 0."),
    ends=Column(pa.list_(INT), "Where each ends."),
    heads=Column(pa.list_(INT), "The index of each token's head; -1 for the root."),
    gold_tree=Column(TEXT, "The gold tree, bracketed."),
    is_punctuation=Column(pa.list_(BOOL), "Whether each token is punctuation."),
)

FACTS = schema(
    **ANSWER_KEY,
    language=language(),
    prompt=Column(TEXT, "The sentence, with `<mask>` where the answer goes."),
    candidates=Column(pa.list_(TEXT), "The possible answers, in the same order in every language."),
    gold_index=Column(INT, "Which of them is right, from 0."),
)

DISTANCES = schema(
    feature_set=Column(TEXT, "The name of the distance."),
    **PAIR,
    distance=Column(FLOAT, "As the file gives it."),
)

WALS = schema(
    wals_id=Column(TEXT, "WALS's own id of the language."),
    iso639_3=Column(TEXT, "One of its ISO 639-3 codes."),
    is_main_code=Column(BOOL, "Whether that is from ISO639P3code rather than ISO_codes."),
    language=Column(TEXT, "The key that the code stands for."),
    macrolanguage=Column(TEXT, "The macrolanguage that it is a member of, if any."),
    genus=Column(TEXT, "Its genus."),
    family=Column(TEXT, "Its family."),
)
