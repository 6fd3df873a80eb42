"""Held-out text, which need not be the same in every language."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from glottoscope.corpora.cells import LANGUAGE, language_column, row_code
from glottoscope.corpora.folders import (
    files_by_code,
    files_of_kind,
    is_plain_text,
    is_table,
    note_unread,
    require_files,
    tables_in,
)
from glottoscope.corpora.schemas import HELD_OUT_TEXTS
from glottoscope.corpora.selection import Languages, one_code_per_language
from glottoscope.corpora.tables import GAPS, Columns, delimited_headers, open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.text_files import read_lines

_TEXT = ("text", "sentence")


def read_texts(
    path: Path, languages: Languages, limit: int | None, notes: Notes, columns: Columns, language: str | None
) -> pa.Table:
    """Reads a line of plain text, or a row of a table, as one text. A text's id is its number in its language."""
    texts: dict[str, list[str]] = defaultdict(list)
    for file, code in _files(path, language, languages, notes):
        found = list(_lines(file, code) if _is_plain(file, columns) else _rows(file, code, notes, columns))
        if not any(text for _, text in found):
            raise GlottoscopeError(f"{file} has no text. Fill it or remove it.")
        for own, text in found:
            notes.leave_out("row without a text", not text)
            texts[own] += [text] if text else []
    chosen = one_code_per_language(filter(texts.get, texts), languages, lambda code: len(texts[code]), path, notes)
    rows = [
        {"item_id": str(number), "language": key, "text": text}
        for key, code in chosen.items()
        for number, text in enumerate(texts[code][:limit], 1)
    ]
    return pa.Table.from_pylist(rows, HELD_OUT_TEXTS)


def _files(path: Path, language: str | None, languages: Languages, notes: Notes) -> list[tuple[Path, str | None]]:
    if not path.is_dir():
        return tables_in(path, language, languages, notes)
    files = files_of_kind(path, lambda file: is_plain_text(file) or is_table(file))
    found = require_files({language: files} if language and files else files_by_code(files, languages), path, "de.txt")
    for code, (first, *others) in found.items():
        if others:  # one of them may be the text that the model is trained on
            raise GlottoscopeError(f"{first} and {others[0].name} are both {code}. Keep only the held-out text there.")
    note_unread(path, (own[0] for own in found.values()), notes)
    return [(own[0], code) for code, own in found.items()]


def _is_plain(path: Path, columns: Columns) -> bool:
    """A spreadsheet saves a table as .txt too."""
    if columns or not is_plain_text(path):
        return False
    return not any(
        set(table.header) & set(_TEXT) and table.delimiter == "\t" for table in next(delimited_headers(path), [])
    )


def _lines(path: Path, code: str | None) -> Iterator[tuple[str, str]]:
    if code is None:
        raise GlottoscopeError(
            f"{path}: its name does not say its language. Name it as in de.txt, or give the source's `language`."
        )
    return ((code, text) for line in read_lines(path) if (text := line.strip()))


def _rows(path: Path, code: str | None, notes: Notes, columns: Columns) -> Iterator[tuple[str, str]]:
    table = open_table(path, {*_TEXT, *LANGUAGE}.__contains__, "a column named text", columns)
    text_column, code_column = table.require(*_TEXT), language_column(table, code)
    table.note_ignored(notes)
    for line, cells in table.rows():
        text = cells[text_column].strip()
        yield row_code(table, line, cells, code_column, code), "" if text in GAPS else text
