"""Tables with a column per language, such as TED talks."""

import re
from collections.abc import Sequence

from glottoscope.corpora.selection import Languages
from glottoscope.corpora.tables import Table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.notes import Notes

_ID_COLUMNS = ("item_id", "sentence_id", "sent_id", "concept_id", "concept")
# Valid ISO 639-3 codes, but far likelier to mean something else at the top of a column.
_NOT_LANGUAGES = {
    "doc",
    "key",
    "len",
    "pos",
    "ref",
    "row",
    "seq",
    "set",
    "src",
    "tag",
    "uid",
    "url",
    "num",
    "idx",
}
_TED_NULL = re.compile(r"__NULL__|_ _ NULL _ _")


def is_wide_column(name: str) -> bool:
    return name in (*_ID_COLUMNS, "talk_name") or _names_language(name)


def _names_language(name: str) -> bool:
    """`de`, `deu`, `de-CH` and `German` do; `de_notes`, though BCP 47 allows it, does not."""
    has_odd_subtag = re.match(r"[a-z]{2,3}_", name) and not re.fullmatch(r"[a-z]+(_[a-z]{4})?(_\w\w|_\d{3})?", name)
    return name not in _NOT_LANGUAGES and not has_odd_subtag and find_language(name) is not None


def read_wide(
    tables: Sequence[Table], languages: Languages, notes: Notes
) -> tuple[list[str], dict[str, dict[str, str]]]:
    """Item ids in file order, and code -> item id -> text. Without an id column, rows are numbered."""
    wanted = {find_language(code) for code in languages or ()}
    rows: dict[str, int] = {}  # item id -> hash of the row
    texts: dict[str, dict[str, str]] = {}
    for table in tables:
        id_column, columns = _columns(table, wanted, notes)
        texts = {code: {} for code in columns} | texts
        read = {code: column for code, column in columns.items() if not wanted or find_language(code) in wanted}
        for line, cells in table.rows(never_quoted=table.header[0] == "talk_name" and table.delimiter == "\t"):
            item = str(len(rows) + 1) if id_column is None else table.filled(line, cells, id_column)
            row = {code: cells[column].strip() for code, column in read.items()}
            notes.leave_out("repeated row", item in rows)
            if rows.setdefault(item, hash(tuple(row.values()))) != hash(tuple(row.values())):
                raise GlottoscopeError(
                    f"{table.place(line)}: an earlier row also has the id {item}, with other text. "
                    "Remove one, or give it another id."
                )
            for code, text in row.items():
                if text and not _TED_NULL.search(text):
                    texts[code][item] = text
    return list(rows), texts


def _columns(table: Table, wanted: set[str | None], notes: Notes) -> tuple[int | None, dict[str, int]]:
    """The id column, if there is one, and the column of each language code."""
    place = table.place(table.header_line)
    sample = [cells for _, (_, cells) in zip(range(200), table.rows("talk_name" in table.header), strict=False)]
    id_column = table.find(*_ID_COLUMNS)
    columns: dict[str, int] = {}
    for column, name in enumerate(table.header):
        values = [cells[column].strip() for cells in sample if cells[column].strip()]
        is_numbering = bool(values) and all(re.fullmatch(r"\S*\d\S*", value) for value in values)
        # `id` is also Indonesian, and `no` Norwegian.
        if name == "id" and (is_numbering or (column == 0 and "id" not in wanted and id_column is None)):
            if not is_numbering and any(" " in value for value in values):
                raise GlottoscopeError(
                    f"{place}: the column `id` could be row ids or Indonesian. Rename it item_id or ind."
                )
            id_column = column if id_column is None else id_column
        elif _names_language(name) and not is_numbering:
            if columns.setdefault(tidy_code(name), column) != column:
                raise GlottoscopeError(f"{place}: two columns are named {name}. Remove one.")
        elif re.fullmatch(r"[a-z]{2}(_[a-z]{2})?", name) and not is_numbering:
            language_key(name, place)
        elif name and column != id_column:
            notes.details["columns_ignored"] = sorted({*notes.details.get("columns_ignored", ()), name})
    return id_column, columns
