"""Tables of answers: MultiQ's released files, the Language Confusion Benchmark's, or the user's own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.answers.files.rows import FAILED, TOKEN_LIMITS, Row, refuse_other_settings
from glottoscope.answers.grading.verdict_words import read_verdict
from glottoscope.corpora.cells import GOLD, ID, LANGUAGE, MISSING, PROMPT, language_column, row_code
from glottoscope.corpora.question_columns import QuestionColumns, open_source_table
from glottoscope.corpora.tables import GAPS, Table
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.study.data import Source

_CONTENT = {
    "response": ("response", "model_completion", "completion"),
    "imported_label": ("detected_language",),
    "imported_verdict": ("is_correct", "eval_completion"),
}
_CONTENT_NAMES = [name for names in _CONTENT.values() for name in names]
_KNOWN = {*ID, *LANGUAGE, *PROMPT, *_CONTENT_NAMES}
_GOLD = [name for name in GOLD if name != "answer"]  # beside responses, an `answer` may be the model's
_BLANK = {"", "nan", *MISSING}
_NO_ERROR = {*_BLANK, "0", "False", "false", "FALSE", "{}", "[]"}
_LIKE_A_RESPONSE = re.compile(r"(.*_)?(output|response|completion|generation|generated_text|prediction|reply|answer)s?")


def read_table(path: Path, language: str | None, source: Source, notes: Notes) -> list[Row]:
    """`language` is that of all rows, if the table has no column for it."""
    refuse_other_settings(source, ["choices", "prompt"], None, f"{path} is a table")
    table = open_source_table(path, _KNOWN, "the columns id, language and response", source)
    rows = list(_rows(table, language, source))
    if not rows:
        raise GlottoscopeError(f"{path} has no rows under its header. Fill it or remove it from the study.")
    table.note_ignored(notes)
    if not source.columns and (likely := next(filter(_LIKE_A_RESPONSE.fullmatch, table.ignored), None)):
        notes.details.setdefault("likely_responses", [str(path), likely])
    _blank_missing_labels(rows)
    return rows


def _rows(table: Table, language: str | None, source: Source) -> Iterator[Row]:
    questions, code_column = QuestionColumns(table, source, _GOLD, is_asked=False), language_column(table, language)
    texts = {field: column for field, names in _CONTENT.items() if (column := table.find(*names)) is not None}
    # Beside verdicts alone, `error` may say what was wrong with an answer. With no content, every request failed.
    error_column = table.find("error", is_list=True) if "response" in texts or not texts else None
    if error_column is None:
        table.require(*_CONTENT_NAMES)
    reason_column, flag_column = table.find("finish_reason", "stop_reason"), table.find("is_truncated", "truncated")
    is_confusion_benchmark = {"task", "source", "completion"} <= set(table.header)
    prefix_column = table.require("source") if is_confusion_benchmark else None
    dataset_column = table.find(*["task"] * is_confusion_benchmark, "dataset") if source.dataset is None else None
    # MultiQ's authors filled every gap in their files of labels, that of an empty response too.
    has_filled_gaps = {"model_completion", "detected_language"} <= set(table.header)
    question_fields = questions.fields

    for line, cells in table.rows():
        place, name, question = table.place(line), questions.id(line, cells), questions.read(line, cells)
        fields: dict[str, Any] = {
            field: cells[column] if field == "response" else cells[column].strip() for field, column in texts.items()
        }
        error, reason, flag = (
            "" if at is None else cells[at].strip() for at in (error_column, reason_column, flag_column)
        )
        if error not in _NO_ERROR and fields.get("response", "").strip() in _BLANK:
            fields = dict(FAILED)
        elif not texts:
            table.require(*_CONTENT_NAMES)
        elif fields.get("response") in GAPS:
            raise GlottoscopeError(f"{place}: the response is {fields['response']}. Fill it in or remove the row.")
        elif has_filled_gaps and fields.get("response") == "Unknown":
            fields["response"] = ""
        if "response" in fields:
            fields |= {"response": fields["response"].encode(), **_truncation(reason, flag, place)}
        yield Row(
            table.path,
            place,
            None if dataset_column is None else table.filled(line, cells, dataset_column),
            row_code(table, line, cells, code_column, language),
            name if prefix_column is None else f"{table.filled(line, cells, prefix_column)}:{name}",
            fields | {field: getattr(question, field) for field in question_fields},
        )


def _truncation(reason: str, flag: str, place: str) -> dict[str, bool]:
    """Returns the field `is_truncated`, if the row has a finish reason or a flag."""
    if flag in _BLANK:
        return {} if reason in _BLANK else {"is_truncated": reason.lower() in TOKEN_LIMITS}
    if (is_truncated := read_verdict(flag)) is None:
        raise GlottoscopeError(f"{place}: cannot tell whether {flag[:40]!r} means truncated. Write true or false.")
    return {"is_truncated": is_truncated}


def _blank_missing_labels(rows: list[Row]) -> None:
    """`nan` is Min Nan among codes such as `eng`, and Python's missing value among codes such as `en`."""
    labels = {row.fields.get("imported_label", "") for row in rows} - MISSING - {"", "nan"}
    lengths = [len(re.split("[-_]", label.removeprefix("__label__"))[0]) for label in labels]
    missing = MISSING if lengths.count(3) > lengths.count(2) else MISSING | {"nan"}
    for row in rows:
        if row.fields.get("imported_label") in missing:
            row.fields["imported_label"] = ""
