"""Question files: MultiQ, or any table with id, language, prompt and optionally gold answers and choices."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from glottoscope.corpora.cells import (
    GOLD,
    ID,
    LANGUAGE,
    PROMPT,
    check_choices,
    gold_column,
    id_key,
    language_column,
    listed_answers,
    row_code,
)
from glottoscope.corpora.folders import tables_in
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.selection import Languages, select_codes, within_limit
from glottoscope.corpora.tables import note_names, open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from glottoscope.study.data import PLAIN, Source

_KNOWN = {*ID, *LANGUAGE, *PROMPT, *GOLD, "choices"}


class _Question(NamedTuple):
    prompt: str
    gold_answers: list[str]
    choices: list[str]


Key = tuple[str, str]  # prompt_code, question_id


def read_questions(
    path: Path, dataset: str, languages: Languages, limit: int | None, notes: Notes, source: Source = PLAIN
) -> pa.Table:
    """A file, or a folder with a table per language. `dataset` is the name of rows that do not give their own."""
    sets: dict[str, dict[Key, _Question]] = defaultdict(dict)
    ids: dict[tuple[str, str], str] = {}
    places: dict[tuple[str, Key], str] = {}
    for file, default in tables_in(path, source.language, languages, notes):
        for place, own, (code, name), question in _read_file(file, default, source, notes):
            own = own or dataset
            key = (code, ids.setdefault((own, id_key(name)), name))
            if sets[own].setdefault(key, question) != question:
                raise GlottoscopeError(
                    f"{place}: question {name} in {code} differs from the one in {places[own, key]}. "
                    "Remove one, or give it another id or `dataset`."
                )
            notes.leave_out("repeated row", places.setdefault((own, key), place) != place)

    codes = set(select_codes((code for own in sets.values() for code, _ in own), languages, path, notes))
    note_names(notes, "without_fidelity", () if source.fidelity else sets)
    rows = [row for name, own in sets.items() for row in _rows(name, own, codes, limit, notes)]
    return pa.Table.from_pylist(rows, QUESTIONS)


def _read_file(
    path: Path, language: str | None, source: Source, notes: Notes
) -> Iterator[tuple[str, str | None, Key, _Question]]:
    """Each row's place, data set, key and content."""
    table = open_table(path, _KNOWN.__contains__, "the columns id, language and prompt", dict(source.columns))
    id_column, code_column = table.require(*ID), language_column(table, language)
    prompt_column = table.require(*PROMPT)
    dataset_column = None if source.dataset else table.find("dataset")
    lists = gold_column(table, GOLD, id_column), table.find("choices", is_list=True)
    table.note_ignored(notes)
    for line, cells in table.rows():
        place, name = table.place(line), table.filled(line, cells, id_column)
        code = row_code(table, line, cells, code_column, language)
        gold, choices = ([] if column is None else listed_answers(cells[column], place) for column in lists)
        question = _Question(table.filled(line, cells, prompt_column), gold, choices or list(source.choices))
        check_choices(gold, question.choices, place)
        dataset = None if dataset_column is None else table.filled(line, cells, dataset_column)
        yield place, dataset, (code, name), question


def _rows(
    dataset: str, questions: dict[Key, _Question], codes: set[str], limit: int | None, notes: Notes
) -> Iterator[dict[str, Any]]:
    kept = within_limit((key for key in questions if key[0] in codes), limit, notes)
    asked = sorted({str(find_language(code)) for code, _ in questions})
    notes.details.setdefault("prompt_languages", {})[dataset] = asked
    english = {name: own.prompt for (code, name), own in questions.items() if find_language(code) == "en"}
    for (code, name), question in questions.items():
        if (code, name) in kept:
            key = {"dataset": dataset, "prompt_code": code, "question_id": name}
            yield key | {"language": find_language(code), "english_prompt": english.get(name)} | question._asdict()
