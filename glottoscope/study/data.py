"""The study's data sets and answer files."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from glottoscope.languages import find_language, tidy_code
from glottoscope.study.base import Count, Settings, Text, as_list

PLACEHOLDER = re.compile(r"\{(\w[\w .-]*)\}")  # a column in a source's `prompt`
_MAX_CHOICES = 26  # each has a letter


def _as_pairs(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError("give pairs of our name and the file's, as in {id: index, response: output}")
    for name, column in value.items():
        if isinstance(column, list | tuple) and name not in ("id", "choices"):
            raise ValueError(f"give one column for `{str(name)[:40]}`. Only `id` and `choices` take several")
        if isinstance(column, list | tuple) and not (2 <= len(set(map(str, column))) == len(column) <= _MAX_CHOICES):
            raise ValueError(
                f"list from 2 to {_MAX_CHOICES} different columns for `{name}`, or give one without a list"
            )
    return tuple(value.items())


def _check_code(code: str) -> str:
    if find_language(code) is None:
        raise ValueError(f"{code[:40]!r} is not a language code. Use ISO 639 or BCP 47, such as en, deu or zh-TW")
    return tidy_code(code)


def _check_pattern(pattern: str) -> str:
    parts = re.findall(r"\{.*?\}|[{}]", pattern)
    if len(set(parts)) < len(parts) or not set(parts) <= {"{dataset}", "{language}", "{id}"}:
        raise ValueError('use {dataset}, {language} and {id}, each at most once, as in "{id}-{language}"')
    return pattern


def _check_prompt(prompt: str) -> str:
    if not PLACEHOLDER.search(prompt):
        raise ValueError('name columns in braces, as in "{premise} {question}". For one column, use `columns`')
    return prompt


def _check_instruction(instruction: str) -> str:
    if set(re.findall(r"\{[A-Za-z_]\w*\}", instruction)) != {"{prompt}"}:
        raise ValueError("put {prompt} where the question goes, and no other name in braces")
    return instruction


def _check_regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is not a regular expression ({error}). Write one such as 'Result: (.+)'") from None
    return pattern


class Source(Settings):
    """A source is a path or a catalogue name, with how to read it. docs/data.md explains each setting."""

    path: Text
    columns: Annotated[tuple[tuple[Text, Text | tuple[Text, ...]], ...], BeforeValidator(_as_pairs)] = ()
    dataset: Text | None = None
    language: Annotated[str, AfterValidator(_check_code)] | None = None
    choices: Annotated[tuple[Text, ...], Field(min_length=2)] = ()
    fidelity: bool = True
    prompt: Annotated[Text, AfterValidator(_check_prompt)] | None = None
    stratify: bool = False
    # For asking.
    instruction: Annotated[Text, AfterValidator(_check_instruction)] | None = None
    max_new_tokens: Count | None = None
    # For grading.
    answer_pattern: Annotated[Text, AfterValidator(_check_regex)] | None = None
    grade: Literal["judge"] | None = None
    rescore: bool = False
    # For other tools' output.
    pattern: Annotated[Text, AfterValidator(_check_pattern)] | None = None
    filter: Text | None = None
    metric: Text | None = None
    scorer: Text | None = None
    epoch: Count | None = None

    def __str__(self) -> str:
        return self.path

    @property
    def single_columns(self) -> dict[str, str]:
        """Returns `columns` without the names that have several."""
        return {name: column for name, column in self.columns if isinstance(column, str)}

    def several_columns(self, name: str) -> tuple[str, ...]:
        """Returns the list that `columns` gives for `id` or `choices`; it is empty if there is no list."""
        columns = dict(self.columns).get(name)
        return columns if isinstance(columns, tuple) else ()

    @property
    def settings(self) -> dict[str, Any]:
        """Returns the settings that were given, as the study writes them."""
        given = self.model_dump(mode="json", exclude={"path"}, exclude_unset=True)
        return given | ({"columns": dict(self.columns)} if "columns" in given else {})


PLAIN = Source(path=".")  # no settings


def _entry(keys: str, columns: str = "", has_language_columns: bool = False) -> PlainValidator:
    """Returns a validator that takes text, or a source with only these settings and names under `columns`."""

    def check(value: Any) -> str | Source:
        if isinstance(value, str) and value:
            return value
        if not isinstance(value, dict):
            raise ValueError("give one path or catalogue name, or {path: ...} with its settings")
        source = Source.model_validate(value)
        for key in source.settings:
            if key not in keys.split():
                raise ValueError(f"`{key}` does not apply here. The keys are {', '.join(['path', *keys.split()])}")
        for name, _ in source.columns:
            if name not in columns.split() and not (has_language_columns and find_language(name)):
                known = ", ".join(columns.split() + ["language codes"] * has_language_columns)
                raise ValueError(f"`columns` cannot name {name[:40]!r}. Before each colon goes one of {known}")
        named = source.single_columns
        if len(set(named.values())) < len(named):
            raise ValueError("`columns` gives one column for two things. Give each its own")
        if len(named) < len(source.columns) and "gold_index" not in columns.split():
            raise ValueError("`columns` takes a list only for questions, ranked and answers. Give one column")
        if len(named.keys() & {"gold", "gold_index", "gold_number"}) > 1:
            raise ValueError("`columns` can name only one of gold, gold_index and gold_number")
        if source.prompt and "prompt" in named:
            raise ValueError("`prompt` is given twice: as a format, and under `columns`. Keep one")
        return source

    return PlainValidator(check)


_SEVERAL = BeforeValidator(lambda value: [value] if isinstance(value, dict) else as_list(value))
_QUESTION_KEYS = "columns dataset language choices fidelity prompt stratify answer_pattern grade"
_QUESTION_COLUMNS = "id language prompt context gold gold_index gold_number choices dataset"

Entry = str | Source
_Texts = Annotated[Entry, _entry("columns", "id language text", has_language_columns=True)]
_Folder = Annotated[Entry, _entry("")]
_Questions = Annotated[Entry, _entry(f"{_QUESTION_KEYS} instruction max_new_tokens", _QUESTION_COLUMNS)]
_Ranked = Annotated[Entry, _entry("columns dataset language choices prompt stratify", _QUESTION_COLUMNS)]
_Answers = Annotated[
    Entry,
    _entry(
        f"{_QUESTION_KEYS} rescore pattern filter metric scorer epoch",
        f"{_QUESTION_COLUMNS} response detected_language is_correct error finish_reason is_truncated",
    ),
]
AnswerSources = Annotated[tuple[_Answers, ...], _SEVERAL, Field(min_length=1)]


class Data(Settings):
    """Each data set is a catalogue name, `starter`, a path relative to the study file, or a `Source`."""

    words: _Texts | None = None
    sentences: _Texts | None = None
    texts: Annotated[Entry, _entry("columns language", "language text")] | None = None
    pos: _Folder | None = None
    treebanks: _Folder | None = None
    questions: Annotated[tuple[_Questions, ...], _SEVERAL] | None = None
    ranked: Annotated[tuple[_Ranked, ...], _SEVERAL] | None = None
    facts: Annotated[Entry, _entry("columns dataset", "prompt gold choices")] | None = None
    distances: Annotated[Entry, _entry("columns", "feature_set language_a language_b distance")] | None = None
    resources: Annotated[Entry, _entry("columns", "language amount")] | None = None
    wals: Annotated[Entry, _entry("columns", "id iso639p3code genus family")] = "wals"

    def entries(self, key: str) -> tuple[Entry, ...]:
        value = getattr(self, key) or ()
        return value if isinstance(value, tuple) else (value,)
