"""Tables of answers: MultiQ's released files, the Language Confusion Benchmark's, or the user's own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glottoscope.answers.files.rows import Row, refuse_other_settings
from glottoscope.corpora.cells import (
    GOLD,
    ID,
    LANGUAGE,
    MISSING,
    PROMPT,
    gold_column,
    language_column,
    listed_answers,
    row_code,
)
from glottoscope.corpora.tables import GAPS, Table, open_table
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
_LIKE_A_RESPONSE = re.compile(r"(.*_)?(output|response|completion|generation|generated_text|prediction|reply|answer)s?")


def read_table(path: Path, language: str | None, source: Source, notes: Notes) -> list[Row]:
    """`language` is that of all rows, if the table has no column for it."""
    refuse_other_settings(source, ["choices"], None, f"{path} is a table")
    table = open_table(path, _KNOWN.__contains__, "the columns id, language and response", dict(source.columns))
    rows = list(_rows(table, language, source))
    if not rows:
        raise GlottoscopeError(f"{path} has no rows under its header. Fill it or remove it from the study.")
    table.note_ignored(notes)
    if not source.columns and (likely := next(filter(_LIKE_A_RESPONSE.fullmatch, table.ignored), None)):
        notes.details.setdefault("likely_responses", [str(path), likely])
    _blank_missing_labels(rows)
    return rows


def _rows(table: Table, language: str | None, source: Source) -> Iterator[Row]:
    id_column, code_column = table.require(*ID), language_column(table, language)
    table.require(*_CONTENT_NAMES)
    texts = {field: table.find(*names) for field, names in (_CONTENT | {"prompt": PROMPT}).items()}
    lists = {"gold_answers": gold_column(table, _GOLD, id_column), "choices": table.find("choices", is_list=True)}
    is_confusion_benchmark = {"task", "source", "completion"} <= set(table.header)
    prefix_column = table.require("source") if is_confusion_benchmark else None
    dataset_column = table.find(*["task"] * is_confusion_benchmark, "dataset") if source.dataset is None else None
    # MultiQ's authors filled every gap in their files of labels, that of an empty response too.
    has_filled_gaps = {"model_completion", "detected_language"} <= set(table.header)

    for line, cells in table.rows():
        place, name = table.place(line), table.filled(line, cells, id_column)
        fields: dict[str, Any] = {
            field: cells[column] if field == "response" else cells[column].strip()
            for field, column in texts.items()
            if column is not None
        }
        fields |= {field: listed_answers(cells[column], place) for field, column in lists.items() if column is not None}
        if fields.get("response") in GAPS:
            raise GlottoscopeError(f"{place}: the response is {fields['response']}. Fill it in or remove the row.")
        if has_filled_gaps and fields.get("response") == "Unknown":
            fields["response"] = ""
        yield Row(
            table.path,
            place,
            None if dataset_column is None else table.filled(line, cells, dataset_column),
            row_code(table, line, cells, code_column, language),
            name if prefix_column is None else f"{table.filled(line, cells, prefix_column)}:{name}",
            fields,
        )


def _blank_missing_labels(rows: list[Row]) -> None:
    """`nan` is Min Nan among codes such as `eng`, and Python's missing value among codes such as `en`."""
    labels = {row.fields.get("imported_label", "") for row in rows} - MISSING - {"", "nan"}
    lengths = [len(re.split("[-_]", label.removeprefix("__label__"))[0]) for label in labels]
    missing = MISSING if lengths.count(3) > lengths.count(2) else MISSING | {"nan"}
    for row in rows:
        if row.fields.get("imported_label") in missing:
            row.fields["imported_label"] = ""
