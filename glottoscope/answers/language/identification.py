"""The kind and the language of each response."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.answers.language.identifiers import Cld2, Identifier
from glottoscope.answers.language.reading import Asked, Read, prompt_script, read_batch
from glottoscope.answers.schemas import RESPONSE_LANGUAGES
from glottoscope.answers.workers import in_batches
from glottoscope.columns import ANSWER_KEY
from glottoscope.corpora.containers import collector_paused, python_rows
from glottoscope.languages import is_unidentified, label_language
from glottoscope.notes import Notes


def identify(
    generations: pa.Table,
    questions: pa.Table,
    load_identifier: Callable[[], Identifier],
    notes: Notes,
    without_fidelity: Collection[str] = (),
) -> pa.Table:
    """Turns GENERATIONS into RESPONSE_LANGUAGES, row for row. An imported label wins over the identifier.

    In the data sets `without_fidelity`, no figure needs the languages of prompts or lines, so they are not read.
    """
    has_text = pc.is_valid(generations["response"]).combine_chunks()
    read = _read_rows(_asked(generations.filter(has_text), questions, without_fidelity), load_identifier)
    # A large study has millions of rows without text, which are filled a column at a time.
    position = pc.if_else(has_text, pc.subtract(pc.cumulative_sum(has_text.cast(pa.int64())), 1), None)
    columns = dict(zip(read.column_names, read.take(position).columns, strict=True))

    is_imported = pc.is_valid(generations["imported_label"])
    kind = pc.coalesce(columns["kind"], pc.if_else(is_imported, "answer", None))
    label = pc.coalesce(generations["imported_label"], columns["label"])
    language = _for_each_value(label, label_language)
    _note_unknown_labels(label.filter(pc.is_null(language)), notes)
    columns |= {
        **{name: generations[name] for name in ANSWER_KEY},
        "kind": kind,
        "label": label,
        "label_source": pc.if_else(is_imported, "imported", columns["label_source"]),
        "label_language": language,
        "response_language": pc.if_else(pc.equal(kind, "answer"), language, None),
        "prompt_script": _for_each_value(generations["prompt_code"], prompt_script),
        "is_prompt_checked": pc.fill_null(columns["is_prompt_checked"], False),
    }
    for name in ("candidate_languages", "line_languages"):
        columns[name] = pc.fill_null(columns[name], pa.scalar([], columns[name].type))
    return pa.table(columns, schema=RESPONSE_LANGUAGES)


@collector_paused()
def _asked(rows: pa.Table, questions: pa.Table, without_fidelity: Collection[str]) -> list[Asked]:
    if not len(rows):
        return []
    texts = python_rows(questions, "prompt", "context", "instruction")
    by_key = dict(zip(python_rows(questions, *ANSWER_KEY), texts, strict=True))
    own = python_rows(rows, "response", "prompt", "prompt_code", "language", "is_truncated", "imported_label")
    return [
        Asked._make((*row, *by_key.get(key, (None, None, None)), key[0] not in without_fidelity))
        for row, key in zip(own, python_rows(rows, *ANSWER_KEY), strict=True)
    ]


@collector_paused()
def _read_rows(rows: list[Asked], load_identifier: Callable[[], Identifier]) -> pa.Table:
    """Returns the columns that come from a response's text."""
    read: dict[int, Read] = {}
    # The study's identifier can be a large download, which is not worth making for the lines of a labelled row.
    for is_ours, load in ((True, load_identifier), (False, Cld2)):
        if own := {at: row for at, row in enumerate(rows) if (row.imported_label is None) == is_ours}:
            read.update(zip(own, _read_with(load(), list(own.values())), strict=True))
    ordered = [read[at] for at in range(len(rows))]
    columns = {name: [row[at] for row in ordered] for at, name in enumerate(Read._fields)}
    return pa.table(columns, pa.schema(map(RESPONSE_LANGUAGES.field, Read._fields)))


def _read_with(identifier: Identifier, rows: list[Asked]) -> list[Read]:
    return in_batches(
        "Identifying languages",
        partial(read_batch, identifier),
        rows,
        # A language at a time suits the processor's caches. Without fidelity, one answer recurs in many languages.
        key=lambda row: (row.context or "", row.language if row.has_fidelity else "", row.response),
        may_share=isinstance(identifier, Cld2),  # each worker would need its own copy of GlotLID's 1.7 GB
    )


def _for_each_value(column: pa.ChunkedArray, convert: Callable[[str], str | None]) -> pa.ChunkedArray:
    values = pc.unique(column).drop_null()
    return pc.take(pa.array(map(convert, values.to_pylist()), pa.string()), pc.index_in(column, values))


def _note_unknown_labels(labels: pa.ChunkedArray, notes: Notes) -> None:
    counts = Counter({found["values"]: found["counts"] for found in pc.value_counts(labels.drop_null()).to_pylist()})
    unknown = {label: count for label, count in counts.most_common() if not is_unidentified(label)}
    notes.leave_out("language label names no known language", sum(unknown.values()))
    if unknown:
        notes.details["unknown_labels"] = [label[:40] for label in unknown][:20]
