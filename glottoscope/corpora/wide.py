"""Tables with a column per language, such as TED talks."""

import html
import re
from collections.abc import Sequence
from itertools import islice

from glottoscope.corpora.selection import Languages
from glottoscope.corpora.tables import Table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, is_widely_known, language_key, language_name, tidy_code, variant
from glottoscope.notes import Notes

_ID_COLUMNS = ("item_id", "sentence_id", "sent_id", "concept_id", "concept")
# Valid ISO 639-3 codes, but far likelier to mean something else at the top of a column.
_NOT_LANGUAGES = re.compile(
    "col|def|dir|doc|idx|key|lem|len|loc|num|par|pos|raw|ref|row|sec|seq|set|src|sub|tag|tgt|txt|uid|url|val|var|ver"
)
_TED_NULL = re.compile(r"__NULL__|_ _ NULL _ _")
_MOSES_ESCAPE = re.compile(r"&(?:apos|quot|amp|lt|gt|#91|#93|#124);")


def is_wide_column(name: str) -> bool:
    return name in (*_ID_COLUMNS, "talk_name") or _names_language(name)


def _names_language(name: str) -> bool:
    """`de`, `deu`, `de-CH` and `German` do; `de_notes`, though BCP 47 allows it, does not."""
    has_odd_subtag = re.match(r"[a-z]{2,3}_", name) and not re.fullmatch(r"[a-z]+(_[a-z]{4})?(_\w\w|_\d{3})?", name)
    key = None if _NOT_LANGUAGES.fullmatch(name) or has_odd_subtag else find_language(name)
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


def _columns(table: Table, wanted: set[str | None], notes: Notes) -> tuple[int | None, dict[str, int]]:
    """The id column, if there is one, and the column of each language code."""
    place = table.place(table.header_line)
    sample = [cells for _, cells in islice(table.rows("talk_name" in table.header), 200)]
    id_column = table.find(*_ID_COLUMNS)
    columns: dict[str, int] = {}
    named: dict[object, int] = {}
    for column, name in enumerate(table.header):
        values = [cells[column].strip() for cells in sample if cells[column].strip()]
        # `id` is also Indonesian, and `no` Norwegian.
        is_numbering = bool(values) and all(re.fullmatch(r"\S*\d\S*", value) for value in values)
        is_leading = not any(table.header[:column]) and id_column is None
        has_indonesian = any(find_language(other) == "id" for other in table.header if other != "id")
        if name == "id" and (is_numbering or has_indonesian or (is_leading and "id" not in wanted)):
            if not wanted and not has_indonesian and any(" " in value for value in values):
                raise GlottoscopeError(
                    f"{place}: the column `id` could be row ids or Indonesian. Rename it item_id or ind."
                )
            id_column = column if id_column is None else id_column
            notes.details["id_column"] = table.header[id_column]
        elif not is_numbering and (
            _names_language(name) or (len(name) == 3 and find_language(name) in wanted - {None})
        ):
            if not wanted and _is_doubtful(name, values, table.header):
                raise GlottoscopeError(
                    f"{place}: the column `{name}` could be {language_name(language_key(name, place))} or something "
                    "else. List the table's languages under `languages`, or rename the column."
                )
            twin = named.setdefault((find_language(name), variant(name)), column)
            if twin != column:
                raise GlottoscopeError(f"{place}: {table.header[twin]} and {name} name one language. Rename one.")
            columns[tidy_code(name)] = column
        elif re.fullmatch(r"[a-z]{2}(_[a-z]{2})?", name) and not is_numbering:
            language_key(name, place)
        elif name and column != id_column:
            notes.details["columns_ignored"] = sorted({*notes.details.get("columns_ignored", ()), name})
    return id_column, columns


def _is_doubtful(name: str, values: list[str], header: list[str]) -> bool:
    """Most words of three letters are some language's code: `cat` can be Catalan, or a category."""
    lengths = [len(other) for other in header if _names_language(other)]
    is_out_of_place = not is_widely_known(str(find_language(name))) and lengths.count(2) > lengths.count(3)
    return len(name) == 3 and (is_out_of_place or (len(values) >= 6 and len(set(values)) <= len(values) / 3))
