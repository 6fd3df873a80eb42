"""The same words or sentences in many languages."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from glottoscope.corpora.conllu import read_conllu_folder, shared_ids
from glottoscope.corpora.schemas import PARALLEL_TEXTS
from glottoscope.corpora.selection import Languages, files_by_code, language_files, one_code_per_language
from glottoscope.corpora.tables import Table, open_table
from glottoscope.corpora.text import read_lines
from glottoscope.corpora.wide import is_wide_column, read_wide
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import language_key, tidy_code
from glottoscope.notes import Notes

Texts = dict[str, dict[str, str]]  # code or language -> item id -> text
_NORTHEURALEX = ("language_id", "concept_id", "word_form")


def read_words(path: Path, languages: Languages, limit: int | None, notes: Notes) -> pa.Table:
    """A language keeps the concepts that it has; each pair later uses those that both have."""
    items, texts = _read(path, languages, notes)
    items = items[:limit]
    notes.leave_out("concept without a word", sum(item not in forms for forms in texts.values() for item in items))
    return _as_table(path, items, texts)


def read_sentences(path: Path, languages: Languages, limit: int | None, notes: Notes) -> pa.Table:
    """Only the rows that are complete in all languages; `limit` applies after that."""
    items, texts = _read(path, languages, notes)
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


def _read(path: Path, languages: Languages, notes: Notes) -> tuple[list[str], Texts]:
    """Item ids in file order, and the texts of the study's languages."""
    if language_files(path, ".conllu"):
        treebanks = read_conllu_folder(path, languages, notes)
        shared = shared_ids(treebanks, notes)
        return shared, {name: {item: own[item].text for item in shared} for name, own in treebanks.items()}

    ted_files = [path / f"all_talks_{split}.tsv" for split in ("train", "dev", "test")]
    if any(file.exists() for file in ted_files):
        items, texts = read_wide([_open(file) for file in ted_files if file.exists()], languages, notes)
    elif path.is_dir():
        items, texts = _read_text_files(path)
    elif {"language_id", "word_form"} & set((table := _open(path)).header):
        items, texts = _read_northeuralex(table)
    else:
        items, texts = read_wide([table], languages, notes)
    chosen = one_code_per_language(texts, languages, lambda code: len(texts[code]), path, notes)
    return items, {language: texts[code] for language, code in chosen.items()}


def _open(path: Path) -> Table:
    return open_table(
        path,
        lambda name: name in _NORTHEURALEX or is_wide_column(name),
        "a column per language, headed by its code (en, de, zh-TW)",
    )


def _read_northeuralex(table: Table) -> tuple[list[str], Texts]:
    """The first listed form of each concept."""
    language_column, concept_column, form_column = (table.require(name) for name in _NORTHEURALEX)
    concepts: dict[str, None] = {}
    texts: Texts = {}
    for line, cells in table.rows():
        code, concept = table.filled(line, cells, language_column), table.filled(line, cells, concept_column)
        language_key(code, table.place(line))
        concepts[concept] = None
        if form := cells[form_column].strip():
            texts.setdefault(tidy_code(code), {}).setdefault(concept, form)
    return list(concepts), texts


def _read_text_files(folder: Path) -> tuple[list[str], Texts]:
    """Line n of each file is item n. An empty line is a missing text."""
    lines: dict[Path, list[str]] = {}
    texts: Texts = {}
    for code, (path, *others) in files_by_code(folder, ".txt").items():
        if others:
            raise GlottoscopeError(
                f"{path} and {others[0].name} are both {code}. Keep one, or name variants as zh-CN.txt and zh-TW.txt."
            )
        lines[path] = [line.strip() for line in read_lines(path)]
        texts[code] = {str(number): line for number, line in enumerate(lines[path], 1) if line}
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
