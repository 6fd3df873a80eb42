"""Tables with a column per language, such as TED talks."""

import html
import re
from collections.abc import Sequence
from itertools import islice

from glottoscope.corpora.names import is_doubtful, is_other_word
from glottoscope.corpora.selection import Languages
from glottoscope.corpora.tables import Table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, is_widely_known, language_key, language_name, tidy_code, variant
from glottoscope.notes import Notes

ID_COLUMNS = ("item_id", "sentence_id", "sent_id", "concept_id", "concept")
_AFFIX = re.compile(r"^(sentence|sent|text|word|translation)[_.]|_(sentence|text|word)$")
_NUMBERING = re.compile(r"[!-~]*\d[!-~]*")
_TED_NULL = re.compile(r"__NULL__|_ _ NULL _ _")
_MOSES_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#91|#93|#124);")


def is_wide_column(name: str) -> bool:
    return name in (*ID_COLUMNS, "talk_name") or _names_language(_AFFIX.sub("", name), ())


def _names_language(name: str, listed: Sequence[str]) -> bool:
    """`de`, `deu`, `de-CH` and `German` do; `de_notes`, though BCP 47 allows it, does not."""
    has_odd_subtag = re.match(r"[a-z]{2,3}_", name) and not re.fullmatch(r"[a-z]+(_[a-z]{4})?(_\w\w|_\d{3})?", name)
    key = None if is_other_word(name, listed) or has_odd_subtag else find_language(name)
    # Label, Form and Male are languages too.
    return key is not None and (len(name.split("_")[0]) <= 3 or is_widely_known(key))


def read_wide(
    tables: Sequence[Table], languages: Languages, notes: Notes
) -> tuple[list[str], dict[str, dict[str, str]]]:
    """Item ids in file order, and code -> item id -> text. Without an id column, rows are numbered."""
    wanted = {find_language(code) for code in languages or ()}
    rows: dict[str, int] = {}  # item id -> hash of the row
    texts: dict[str, dict[str, str]] = {}
    for table in tables:
        id_column, columns = _named_columns(table) or _columns(table, languages or (), notes)
        table.note_ignored(notes)
        texts = {code: {} for code in columns} | texts
        read = {code: column for code, column in columns.items() if not wanted or find_language(code) in wanted}
        for line, cells in table.rows(never_quoted=table.header[0] == "talk_name" and table.delimiter == "\t"):
            item = str(len(rows) + 1) if id_column is None else table.filled(line, cells, id_column)
            row = {code: cells[column].strip() for code, column in read.items()}
            if not rows and len(row) > 1 and all(find_language(row[code]) == find_language(code) for code in row):
                continue  # the codes, under a header of names
            notes.leave_out("repeated row", item in rows)
            if rows.setdefault(item, hash(tuple(row.values()))) != hash(tuple(row.values())):
                raise GlottoscopeError(
                    f"{table.place(line)}: an earlier row also has the id {item}, with other text. "
                    "Remove one, or give it another id."
                )
            for code, text in row.items():
                if "\t" in text and "\n" in text:
                    raise GlottoscopeError(
                        f"{table.place(line)}: a quote runs on into the next rows. Close or double it."
                    )
                if text and not _TED_NULL.search(text):
                    texts[code][item] = _unescaped(text) if "talk_name" in table.header else text
    return list(rows), texts


def _unescaped(text: str) -> str:
    """TED's text went through Moses, which writes `it &apos;s`."""
    return _MOSES_ESCAPE.sub(lambda escape: html.unescape(escape[0]), text)


def _named_columns(table: Table) -> tuple[int | None, dict[str, int]] | None:
    """If the source's `columns` name any language, they name all."""
    columns = {tidy_code(code): table.require(code) for code in table.named if code != "id"}
    return (table.find("id") if "id" in table.named else table.find(*ID_COLUMNS), columns) if columns else None


def _columns(table: Table, listed: Sequence[str], notes: Notes) -> tuple[int | None, dict[str, int]]:
    """The id column, if there is one, and the column of each language code."""
    place = table.place(table.header_line)
    sample = [cells for _, cells in islice(table.rows("talk_name" in table.header), 200)]
    id_column = table.find("id") if "id" in table.named else table.find(*ID_COLUMNS)
    names = _language_columns(table.header, listed)
    columns: dict[str, int] = {}
    seen: dict[object, int] = {}
    for column, title in enumerate(table.header):
        values = [cells[column].strip() for cells in sample if cells[column].strip()]
        # `id` is also Indonesian, and `no` Norwegian.
        is_numbering = bool(values) and all(map(_NUMBERING.fullmatch, values))
        if column == id_column:
            continue
        if title == "id" and (is_numbering or _holds_row_ids(table, sample, names, listed, id_column is not None)):
            id_column = table.require("id") if id_column is None else id_column
            notes.details["id_column"] = table.header[id_column]
        elif (name := names.get(column)) and not is_numbering:
            has_few_values = len(name) == 3 and len(values) >= 6 and len(set(values)) <= len(values) / 3
            if not listed and (has_few_values or is_doubtful(name, names.values())):
                raise GlottoscopeError(
                    f"{place}: the column `{title}` could be {language_name(language_key(name, place))} or something "
                    "else. List the table's languages under `languages`, or name its `columns`."
                )
            twin = seen.setdefault((find_language(name), variant(name)), column)
            if twin != column:
                raise GlottoscopeError(f"{place}: {table.header[twin]} and {title} name one language. Rename one.")
            columns[tidy_code(name)] = column
            if not listed or find_language(name) in map(find_language, listed):
                table.require(title)
        elif re.fullmatch(r"[a-z]{2}(_[a-z]{2})?", title) and not is_numbering:
            language_key(title, place)
    return id_column, columns


def _language_columns(header: list[str], listed: Sequence[str]) -> dict[int, str]:
    """position -> the language in its name. `sentence_deu_Latn` counts unless `de` and `en` show it to be an extra."""
    plain, affixed = (
        {column: name for column, name in enumerate(names) if _names_language(name, listed)}
        for names in (header, [_AFFIX.sub("", title) for title in header])
    )
    return plain if len(set(plain.values()) - {"id", "no"}) > 1 else affixed


def _holds_row_ids(
    table: Table, sample: list[list[str]], names: dict[int, str], listed: Sequence[str], has_ids: bool
) -> bool:
    """Whether a column `id` of text is row ids, and not Indonesian."""
    column = table.header.index("id")
    if any(find_language(name) == "id" for at, name in names.items() if at != column and name != "id"):
        return True
    if has_ids or any(table.header[:column]):
        return False
    if listed:
        return "id" not in map(find_language, listed)
    english = [at for at, name in names.items() if find_language(name) == "en"]

    def is_label(cells: list[str]) -> bool:
        own = cells[column].strip()
        is_english = any(own.casefold() == cells[at].strip().casefold() for at in english)
        return is_english or own.isupper() or bool(re.fullmatch(r"\S*[_:\d]\S*", own))

    if sum(map(is_label, sample)) <= len(sample) / 2:
        raise GlottoscopeError(
            f"{table.place(table.header_line)}: the column `id` could be row ids or Indonesian. Rename it item_id "
            "or ind, or list the table's languages under `languages`."
        )
    return True
