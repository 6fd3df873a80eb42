"""The same words or sentences in many languages."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from glottoscope.corpora.cells import id_key, refuse_gaps, row_code
from glottoscope.corpora.conllu_folders import conllu_files, read_conllu_folder, shared_ids
from glottoscope.corpora.folders import (
    files_by_code,
    files_of_kind,
    is_plain_text,
    is_table,
    note_unread,
    require_files,
)
from glottoscope.corpora.schemas import PARALLEL_TEXTS
from glottoscope.corpora.selection import Languages, one_code_per_language
from glottoscope.corpora.tables import GAPS, NO_COLUMNS, Columns, Table, delimited_headers, open_table
from glottoscope.corpora.wide import ID_COLUMNS, is_wide_column, read_wide
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from glottoscope.text_files import read_lines

Texts = dict[str, dict[str, str]]  # code or language -> item id -> text
_NORTHEURALEX = ("language_id", "concept_id", "word_form")
_TEXT = ("text", "sentence", "word")
_SECOND_REFERENCE = re.compile(r"ref[-_]?[2-9]\b")


def read_words(
    path: Path, languages: Languages, limit: int | None, notes: Notes, columns: Columns = NO_COLUMNS
) -> pa.Table:
    """A language keeps the concepts that it has; each pair later uses those that both have."""
    items, texts = _read(path, languages, notes, columns)
    items = items[:limit]
    notes.leave_out("concept without a word", sum(item not in forms for forms in texts.values() for item in items))
    return _as_table(path, items, texts)


def read_sentences(
    path: Path, languages: Languages, limit: int | None, notes: Notes, columns: Columns = NO_COLUMNS
) -> pa.Table:
    """Only the rows that are complete in all languages; `limit` applies after that."""
    items, texts = _read(path, languages, notes, columns)
    complete = [item for item in items if all(item in sentences for sentences in texts.values())]
    notes.leave_out("sentence missing in some language", len(items) - len(complete))
    if not complete:
        raise GlottoscopeError(
            f"{path}: no row is complete in all of {', '.join(texts)}. List fewer under `languages`."
        )
    return _as_table(path, complete[:limit], texts)


def _as_table(path: Path, items: Sequence[str], texts: Texts) -> pa.Table:
    rows = [
        {"item_id": item, "language": language, "text": by_item[item]}
        for language, by_item in texts.items()
        for item in items
        if item in by_item
    ]
    found = sorted({row["language"] for row in rows})
    if len(found) < 2:
        raise GlottoscopeError(
            f"{path}: comparing languages takes two or more, but it has text in {found[0] if found else 'none'} "
            "of the study's. Add a language to the data or to `languages`."
        )
    return pa.Table.from_pylist(rows, PARALLEL_TEXTS)


def _read(path: Path, languages: Languages, notes: Notes, columns: Columns) -> tuple[list[str], Texts]:
    """Item ids in file order, and the texts of the study's languages."""
    if conllu_files(path):
        treebanks = read_conllu_folder(path, languages, notes)
        shared = shared_ids(treebanks, notes)
        return shared, {name: {item: own[item].text for item in shared} for name, own in treebanks.items()}

    splits = (path / f"all_talks_{split}.tsv{packed}" for split in ("train", "dev", "test") for packed in ("", ".gz"))
    if ted_files := {file.name.removesuffix(".gz"): file for file in splits if file.exists()}:
        items, texts = read_wide([_open(file, columns) for file in ted_files.values()], languages, notes)
    elif path.is_dir():
        items, texts = _read_folder(path, languages, notes, columns)
    elif {"language_id", "word_form"} & set((table := _open(path, columns)).header) or "text" in columns:
        items, texts = _read_long(table, notes)
    else:
        items, texts = read_wide([table], languages, notes)
    texts = {code: _without_gaps(own, f"{path}, {code}") for code, own in texts.items()}
    chosen = one_code_per_language(texts, languages, lambda code: len(texts[code]), path, notes)
    return items, {language: texts[code] for language, code in chosen.items()}


def _without_gaps(texts: dict[str, str], place: str) -> dict[str, str]:
    refuse_gaps((item for item, text in texts.items() if text == "NA"), place)
    return {item: text for item, text in texts.items() if text not in GAPS}


def _open(path: Path, columns: Columns) -> Table:
    return open_table(
        path,
        lambda name: name in _NORTHEURALEX or is_wide_column(name),
        "a column per language, headed by its code (en, de, zh-TW)",
        columns,
    )


def _read_long(table: Table, notes: Notes) -> tuple[list[str], Texts]:
    """A row for each text, as in NorthEuraLex. Only that may have several for one item, and the first is used."""
    pairs = zip(_NORTHEURALEX, ("language", "id", "text"), strict=True)
    language_column, item_column, text_column = (table.require(*names) for names in pairs)
    table.note_ignored(notes)
    items: dict[str, None] = {}
    texts: Texts = {}
    for line, cells in table.rows():
        code, item = row_code(table, line, cells, language_column), id_key(table.filled(line, cells, item_column))
        items[item] = None
        text = cells[text_column].strip()
        if text and texts.setdefault(code, {}).setdefault(item, text) != text and "word_form" not in table.header:
            raise GlottoscopeError(
                f"{table.place(line)}: an earlier row also has the id {item} in {code}, with other text. "
                "Remove one, or give it another id or language."
            )
    return list(items), texts


def _read_folder(folder: Path, languages: Languages, notes: Notes, columns: Columns) -> tuple[list[str], Texts]:
    """Plain text, or else a table per language. The files of other languages than the study's stay unread."""
    plain = {} if columns else files_by_code(files_of_kind(folder, is_plain_text), languages)
    found = require_files(plain or files_by_code(files_of_kind(folder, is_table), languages), folder, "en.txt")
    files = {}
    for code, own in found.items():
        path, *others = [path for path in own if not _SECOND_REFERENCE.search(path.name)] or own
        if others:
            raise GlottoscopeError(
                f"{path} and {others[0].name} are both {code}. Keep one, or name variants as zh-CN.txt and zh-TW.txt."
            )
        files[code] = path
    note_unread(folder, files.values(), notes)
    wanted = {find_language(code) for code in languages or files}
    read = {code: path for code, path in files.items() if find_language(code) in wanted} or files
    is_plain = plain and not any(map(_has_header, read.values()))
    items, texts = _read_text_files(read) if is_plain else _read_tables(read, notes, columns)
    return items, {code: {} for code in files} | texts


def _has_header(path: Path) -> bool:
    """A spreadsheet saves a table as .txt too."""
    headers = (set(table.header) for table in next(delimited_headers(path), []))
    return any(names & {"id", *ID_COLUMNS} and names & set(_TEXT) for names in headers)


def _read_tables(files: dict[str, Path], notes: Notes, columns: Columns) -> tuple[list[str], Texts]:
    texts: Texts = {code: {} for code in files}
    for code, path in files.items():
        table = open_table(path, {"id", *ID_COLUMNS, *_TEXT}.__contains__, "the columns id and text", columns)
        item_column, text_column = table.require(*ID_COLUMNS, "id"), table.require(*_TEXT)
        table.note_ignored(notes)
        for line, cells in table.rows():
            item, text = id_key(table.filled(line, cells, item_column)), cells[text_column].strip()
            if text and texts[code].setdefault(item, text) != text:
                raise GlottoscopeError(
                    f"{table.place(line)}: an earlier row also has the id {item}, with other text. "
                    "Remove one, or give it another id."
                )
    return list(dict.fromkeys(item for own in texts.values() for item in own)), texts


def _read_text_files(files: dict[str, Path]) -> tuple[list[str], Texts]:
    """Line n of each file is item n. An empty line is a missing text."""
    lines = {path: [line.strip() for line in read_lines(path)] for path in files.values()}
    texts = {code: {str(at): line for at, line in enumerate(lines[path], 1) if line} for code, path in files.items()}
    # Empty lines at the end of a file are no fault, but a file that stops early has lost its alignment.
    last = {path: max((at for at, line in enumerate(own, 1) if line), default=0) for path, own in lines.items()}
    longest = max(last, key=last.__getitem__)
    short = [path for path in lines if last[path] < last[longest] and len(lines[path]) != len(lines[longest])]
    if short:
        raise GlottoscopeError(
            f"{short[0]} has {len(lines[short[0]])} lines, but {longest.name} has {len(lines[longest])}. "
            "Line n must be the same text in every file; leave a line empty where there is no translation."
        )
    return [str(number) for number in range(1, last[longest] + 1)], texts
