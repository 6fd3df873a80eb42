"""The kind and the language of each response."""

from collections import Counter
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.answers.language.chinese import asked_chinese_script
from glottoscope.answers.language.identifiers import Cld2, Identifier, Reading
from glottoscope.answers.language.kinds import Response, read_response, read_text
from glottoscope.answers.schemas import RESPONSE_LANGUAGES
from glottoscope.languages import code_script, is_unidentified, label_language
from glottoscope.notes import Notes
from glottoscope.progress import progress
from glottoscope.scripts import letters_script

_KEY = ("dataset", "prompt_code", "question_id")
_BATCH = 10_000  # rows that are Python objects at one time


def identify(
    generations: pa.Table, questions: pa.Table, load_identifier: Callable[[], Identifier], notes: Notes
) -> pa.Table:
    """Turns GENERATIONS into RESPONSE_LANGUAGES, row for row. An imported label wins over the identifier."""
    has_text = pc.is_valid(generations["response"]).combine_chunks()
    read = _read_rows(generations.filter(has_text), questions, load_identifier)
    # A large study has millions of rows without text, which are filled a column at a time.
    position = pc.if_else(has_text, pc.subtract(pc.cumulative_sum(has_text.cast(pa.int64())), 1), None)
    columns = dict(zip(read.column_names, read.take(position).columns, strict=True))

    is_imported = pc.is_valid(generations["imported_label"])
    kind = pc.coalesce(columns["kind"], pc.if_else(is_imported, "answer", None))
    label = pc.coalesce(generations["imported_label"], columns["label"])
    language = _for_each_value(label, label_language)
    _note_unknown_labels(label.filter(pc.is_null(language)), notes)
    columns |= {
        **{name: generations[name] for name in _KEY},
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


@cache
def prompt_script(code: str) -> str | None:
    script = code_script(code)
    return letters_script(script) if script else None


def _read_rows(rows: pa.Table, questions: pa.Table, load_identifier: Callable[[], Identifier]) -> pa.Table:
    """Returns the columns that come from a response's text."""
    asked = questions.select([*_KEY, "prompt", "context", "instruction"]).to_pylist() if len(rows) else []
    by_key = {tuple(question[name] for name in _KEY): question for question in asked}
    # The study's identifier can be a large download, which is not worth making for the lines of a labelled row.
    ours, built_in = cache(lambda: _Remembering(load_identifier())), _Remembering(Cld2())
    batches = []
    with progress("Identifying languages", len(rows), "responses") as bar:
        for batch in rows.to_batches(_BATCH):
            read = []
            for row in batch.to_pylist():
                identifier = ours() if row["imported_label"] is None else built_in
                read.append(_read_row(row, by_key.get(tuple(row[name] for name in _KEY), {}), identifier))
                bar.update()
            batches.append(pa.RecordBatch.from_pylist(read, RESPONSE_LANGUAGES))
    return pa.Table.from_batches(batches, RESPONSE_LANGUAGES)


def _read_row(row: dict[str, Any], question: dict[str, Any], identifier: Identifier) -> dict[str, Any]:
    prompt, is_ours = row["prompt"], row["imported_label"] is None
    bare, context, instruction = (question.get(name) for name in ("prompt", "context", "instruction"))
    response = read_response(row["response"], identifier, prompt, bare, row["is_truncated"], context, instruction)
    is_checked = is_ours and bool(prompt and prompt.strip())
    return {
        "kind": "answer" if response.kind == "unclear" and not is_ours else response.kind,
        "label": response.label,
        "label_source": identifier.name,
        "candidate_languages": response.candidates if is_ours else (),
        "response_script": response.script,
        "is_same_script": _is_same_script(response, row["prompt_code"], bare or prompt or ""),
        "line_identifier": identifier.name,
        "line_languages": response.line_languages,
        "has_english_word": response.has_english_word,
        "has_label_for_prompt": identifier.has_label(row["language"], prompt_script(row["prompt_code"])),
        "is_prompt_checked": is_checked,
        "identified_prompt_language": label_language(read_text(prompt, identifier).label) if is_checked else None,
    }


def _is_same_script(response: Response, code: str, prompt: str) -> bool | None:
    script = prompt_script(code)
    if script is None or response.script is None:
        return None
    if script == response.script == "Hani" and response.chinese_script:
        return asked_chinese_script(code, prompt) in (None, response.chinese_script)
    return script == response.script


class _Remembering:
    """An identifier that is not asked twice: a short response is also its own only line."""

    def __init__(self, identifier: Identifier) -> None:
        self.name = identifier.name
        self._read = lru_cache(maxsize=4096)(identifier.read)
        self._has_label = cache(identifier.has_label)

    def read(self, text: str) -> Reading:
        return self._read(text)

    def has_label(self, language: str, script: str | None) -> bool:
        return self._has_label(language, script)


def _for_each_value(column: pa.ChunkedArray, convert: Callable[[str], str | None]) -> pa.ChunkedArray:
    values = pc.unique(column).drop_null()
    return pc.take(pa.array(map(convert, values.to_pylist()), pa.string()), pc.index_in(column, values))


def _note_unknown_labels(labels: pa.ChunkedArray, notes: Notes) -> None:
    counts = Counter({found["values"]: found["counts"] for found in pc.value_counts(labels.drop_null()).to_pylist()})
    unknown = {label: count for label, count in counts.most_common() if not is_unidentified(label)}
    notes.leave_out("language label names no known language", sum(unknown.values()))
    if unknown:
        notes.details["unknown_labels"] = [label[:40] for label in unknown][:20]
