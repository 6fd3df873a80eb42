import pyarrow as pa

from glottoscope.columns import ANSWER_KEY, BOOL, TEXT, Column, language, schema

GENERATIONS = schema(
    **ANSWER_KEY,
    language=language("The key of the prompt's language."),
    prompt=Column(TEXT, "The text that was asked; null for imported answers without one."),
    response=Column(TEXT, "As the model gave it; null for an imported row with only a label or verdict."),
    is_truncated=Column(BOOL, "Whether a token limit stopped it; null if an answer file does not say."),
    imported_label=Column(TEXT, "An answer file's `detected_language`."),
    imported_verdict=Column(TEXT, "An answer file's `is_correct`, as written."),
)

RESPONSE_LANGUAGES = schema(
    **ANSWER_KEY,
    kind=Column(TEXT, "`cut_off`, `empty`, `echo`, `loop`, `unclear` or `answer`; null with no response or label."),
    label=Column(TEXT, "Its language as the identifier or the answer file wrote it, whatever its kind."),
    label_source=Column(TEXT, "`imported`, or the identifier's name."),
    label_language=Column(TEXT, "The label's key; null if it names no language.", "named"),
    response_language=Column(TEXT, "The same if the kind is `answer`, and otherwise null."),
    candidate_languages=Column(pa.list_(TEXT), "What an unclear response may be in; empty if any language.", "named"),
    prompt_script=Column(TEXT, "The script that the prompt's code names or implies."),
    response_script=Column(TEXT, "The script of most of the response's letters."),
    is_same_script=Column(BOOL, "Whether that is the script that was asked in; null if either is unknown."),
    line_identifier=Column(TEXT, "The identifier that read its lines; null without a response."),
    line_languages=Column(
        pa.list_(pa.list_(TEXT)), "What each long line may be in; empty with `fidelity: false`.", "named"
    ),
    has_english_word=Column(
        BOOL, "Whether it has one in lower case, of four or more letters; null with `fidelity: false`."
    ),
    has_label_for_prompt=Column(BOOL, "Whether the identifier can name the prompt's language."),
    is_prompt_checked=Column(
        BOOL, "Whether our identifier labelled the row and read its prompt; false with `fidelity: false`."
    ),
    identified_prompt_language=Column(TEXT, "What it made of the prompt."),
)

VERDICTS = schema(
    **ANSWER_KEY,
    is_correct=Column(BOOL, "The verdict; null if unscored."),
    verdict_source=Column(TEXT, "`imported`, `gold` or `judge`."),
    reply=Column(TEXT, "The judge's or the answer file's own words."),
    is_scorable=Column(BOOL, "Whether it has a verdict, or is cut off and would have had one."),
    stated_answer=Column(TEXT, "The number, choice or words that were read as the response's answer; null if none."),
    own_verdict=Column(BOOL, "The verdict by the gold answers, also where an imported verdict or a judge decides."),
    is_unfinished=Column(BOOL, "Whether the token limit stopped the response before it had stated an answer."),
    choices=Column(pa.list_(TEXT), "The question's closed set of answers; empty if it is open or unknown."),
    gold_choices=Column(pa.list_(TEXT), "Those of the choices that are gold answers."),
)
