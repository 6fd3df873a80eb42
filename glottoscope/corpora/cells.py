"""What the cells of question and answer files hold: ids, language codes, and lists of answers."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from glottoscope.answers.spelling import answer_key
from glottoscope.corpora.tables import GAPS, Table
from glottoscope.corpora.text import whole_characters
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code

ID = ("question_id", "id")
LANGUAGE = ("prompt_code", "language", "lang")
PROMPT = ("prompt", "question")
GOLD = ("gold_answers", "gold_answer", "gold", "answers", "answer")
# How R, pandas, databases and spreadsheets write that there is no value. `na` and `nan` are languages.
MISSING = {*GAPS, "NA", "N/A", "n/a", "NaN", "None", "none", "null", "NULL", "-"}
_NO_COMMA = re.compile(r"""(['"}])\s+(?=['"{])""")
_NUMPY = re.compile(r"\barray(?=\(\[)|\bnp\.\w+(?=\()|(?<=\]),\s+dtype=[^()]+(?=\))")
_LIST = re.compile(r"""\[.*\]|\{.*\}|\(['"].*['"],?\)""", re.DOTALL)
# SQuAD's object, or a list whose items have no quotes, as DuckDB and numpy write it.
_SEVERAL = re.compile(r"""\[?\{\s*['"](text|answer_start)['"]\s*:|\[[^|\]]*[,\s][^|\]]*\]$""")


def id_key(name: str) -> str:
    """A column of numbers with a gap comes out of pandas as 1.0, which is the id 1."""
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", name) if name.endswith("0") else name


def row_code(table: Table, line: int, cells: list[str], column: int | None, default: str | None = None) -> str:
    if column is None or (default and not cells[column].strip()):
        return str(default)
    code = table.filled(line, cells, column)
    if code in MISSING:
        raise GlottoscopeError(
            f"{table.place(line)}: {table.header[column]} is {code}, which stands for a missing value. Fill it in "
            "or remove the row. Nauruan is `na`, and Min Nan `nan`."
        )
    if find_language(code) is None:
        language_key(code, table.place(line))
    return tidy_code(code)


def language_column(table: Table, default: str | None) -> int | None:
    """None if the table has none and `default`, from the source or the file's name, is the language of all rows."""
    column = table.find(*LANGUAGE)
    if column is None and default is None:
        raise GlottoscopeError(
            f"{table.place(table.header_line)}: there is no column named language. Add it, name it under `columns` "
            "in the study, or give the source's `language` there."
        )
    return column


def refuse_gaps(items: Iterable[str], place: str) -> None:
    """Takes the items whose text is NA. One may be a word, but several are how R writes gaps."""
    if len(found := list(dict.fromkeys(items))) > 1:
        raise GlottoscopeError(
            f"{place}: {found[0]} and {found[1]} are both NA, which stands for a missing value. Empty such cells. "
            'Where NA is the right answer, write ["NA"].'
        )


def gold_column(table: Table, names: Sequence[str], id_column: int) -> int | None:
    column = table.find(*names, is_list=True)
    if column is not None:
        items = (cells[id_column] for _, cells in table.rows() if cells[column].strip() == "NA")
        refuse_gaps(items, f"{table.path}, {table.header[column]}")
    return column


def listed_answers(cell: str, place: str) -> list[str]:
    """`Paris|Parigi`; a list as JSON, Python or numpy write it; or SQuAD's object, whose `text` holds the answers."""
    cell = cell.strip()
    if cell in GAPS:
        return []
    value = _literal(cell) if _LIST.fullmatch(cell) else None
    if value is None and _SEVERAL.match(cell):
        raise GlottoscopeError(f"{place}: cannot read the answers {cell[:80]!r}. Write them with | between them.")
    found = cell.split("|") if value is None else _texts(value, place)
    answers = [whole_characters(answer).strip() for answer in found if answer.strip()]
    # A column of numbers with gaps comes out of pandas as 4.0.
    return answers + [answer.removesuffix(".0") for answer in answers if re.fullmatch(r"-?\d+\.0", answer)]


def _literal(cell: str) -> Sequence[Any] | dict[Any, Any] | None:
    as_python = _NO_COMMA.sub(r"\1, ", _NUMPY.sub("", cell))
    for parse, text in ((json.loads, cell), (ast.literal_eval, as_python)):
        try:
            value = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return value if isinstance(value, list | tuple | dict) else None
    return None


def _texts(value: Any, place: str) -> Iterator[str]:
    if isinstance(value, dict):
        if value and "text" not in value:
            raise GlottoscopeError(
                f"{place}: the answers are an object without `text`. Write them as a list, or with | between them."
            )
        yield from _texts(value.get("text"), place)
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in _texts(item, place))
    elif value is not None:
        yield str(value)


def check_choices(gold: Sequence[str], choices: Sequence[str], place: str) -> None:
    """One gold answer must be a choice. The others may be more ways to name it, as in `B|Paris`."""
    if not gold or not choices or any(answer in choices for answer in gold):
        return
    if not {answer_key(answer) for answer in gold} & {answer_key(answer) for answer in choices}:
        raise GlottoscopeError(
            f"{place}: the gold answer {'|'.join(gold)[:80]!r} is not among the choices {'|'.join(choices)[:200]!r}. "
            "Write it as it is in choices, or add it there. Put | between choices."
        )
