"""What the cells of question and answer files hold: ids, language codes, and lists of answers."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from glottoscope.corpora.tables import GAPS, Table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.spelling import answer_key
from glottoscope.text_files import whole_characters

ID = ("question_id", "id")
LANGUAGE = ("prompt_code", "language", "lang")
PROMPT = ("prompt", "question")
GOLD = ("gold_answers", "gold_answer", "gold", "answers", "answer")
# How R, pandas, databases and spreadsheets write that there is no value. `na` and `nan` are languages.
MISSING = {*GAPS, "NA", "N/A", "n/a", "NaN", "None", "none", "null", "NULL", "-"}
_MAX_DEPTH = 20  # of lists in lists; SQuAD's answers need 2
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]00?")
_NO_COMMA = re.compile(r"""(['"}])\s+(?=['"{])""")
_AS_FLOAT = re.compile(r"-?\d+\.0")
_NUMPY = re.compile(r"\barray(?=\(\[)|\bnp\.\w+(?=\()|(?<=\]),\s+dtype=[^()]+(?=\))")
_LIST = re.compile(r"""\[.*\]|\{.*\}|\(['"].*['"],?\)""", re.DOTALL)
# SQuAD's object, or a list whose items have no quotes, as DuckDB and numpy write it.
_SEVERAL = re.compile(r"""\[?\{\s*['"](text|answer_start)['"]\s*:|\[[^|\]]*[,\s][^|\]]*\]$""")


def id_key(name: str) -> str:
    """A column of numbers with a gap comes out of pandas as 1.0, which is the id 1."""
    found = _WHOLE_NUMBER.fullmatch(name) if name.endswith("0") else None
    return found[1] if found else name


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
    """Returns the column of languages, or None if there is none and `default` is the language of all rows."""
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


def listed_texts(cell: str, place: str) -> list[str]:
    """Reads `Paris|Parigi`; a list as JSON, Python or numpy write it; or SQuAD's object, with its `text`.

    An empty item keeps its position.
    """
    cell = cell.strip()
    if cell in GAPS:
        return []
    value = _literal(cell, place) if _LIST.fullmatch(cell) else None
    if value is None and _SEVERAL.match(cell):
        raise GlottoscopeError(f"{place}: cannot read the answers {cell[:80]!r}. Write them with | between them.")
    return [whole_characters(text).strip() for text in (cell.split("|") if value is None else _texts(value, place))]


def listed_answers(cell: str, place: str) -> list[str]:
    answers = list(filter(None, listed_texts(cell, place)))
    # A column of numbers with gaps comes out of pandas as 4.0.
    return answers + [answer.removesuffix(".0") for answer in answers if _AS_FLOAT.fullmatch(answer)]


def _literal(cell: str, place: str) -> Sequence[Any] | dict[Any, Any] | None:
    as_python = _NO_COMMA.sub(r"\1, ", _NUMPY.sub("", cell))
    for parse, text in ((json.loads, cell), (ast.literal_eval, as_python)):
        try:
            value = parse(text)
        except (RecursionError, MemoryError):
            raise _too_deep(place) from None
        except (ValueError, SyntaxError, TypeError) as error:
            if "too many nested" in str(error):
                raise _too_deep(place) from None
            continue
        return value if isinstance(value, list | tuple | dict) else None
    return None


def _too_deep(place: str) -> GlottoscopeError:
    return GlottoscopeError(f"{place}: the answers are nested too deeply. Write them as one list of texts.")


def _texts(value: Any, place: str, depth: int = 0) -> Iterator[str]:
    if depth > _MAX_DEPTH:
        raise _too_deep(place)
    if isinstance(value, dict):
        if value and "text" not in value:
            raise GlottoscopeError(
                f"{place}: the answers are an object without `text`. Write them as a list, or with | between them."
            )
        yield from _texts(value.get("text"), place, depth + 1)
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in _texts(item, place, depth + 1))
    else:
        yield "" if value is None else str(value)


def is_among(gold: Sequence[str], choices: Sequence[str]) -> bool:
    """Says whether one of the gold answers is a choice."""
    is_exact = not set(gold).isdisjoint(choices)
    return is_exact or not set(map(answer_key, gold)).isdisjoint(map(answer_key, choices))


def check_choices(gold: Sequence[str], choices: Sequence[str], place: str) -> None:
    """One gold answer must be a choice. The others may be more ways to name it, as in `B|Paris`."""
    if gold and choices and not is_among(gold, choices):
        raise GlottoscopeError(
            f"{place}: the gold answer {'|'.join(gold)[:80]!r} is not among the choices {'|'.join(choices)[:200]!r}. "
            "Write it as it is in choices, or add it there. Put | between choices. If it is a choice's position, "
            "name its column under `columns` as gold_index (from 0) or gold_number (from 1)."
        )


def gold_choice(gold: Sequence[str], choices: Sequence[str], place: str) -> str:
    """Returns the one right choice of a question that is to be ranked. It raises if no model could put that first."""
    if len(choices) < 2:
        raise GlottoscopeError(
            f"{place}: ranking needs two choices or more. Put | between them in a column named choices, or name "
            "their columns under `columns`, as in {choices: [choice1, choice2]}."
        )
    text, count = Counter(choices).most_common(1)[0]
    if count > 1:
        raise GlottoscopeError(f"{place}: two choices are both {text[:80]!r}. Change one, or remove the row.")
    # The choices of a minimal pair can differ only in a capital or an accent, so the exact text comes first.
    right = [own for own in choices if own in gold] or [own for own in choices if is_among(gold, [own])]
    if len(right) != 1:
        raise GlottoscopeError(
            f"{place}: ranking needs one right choice, and the row has {len(right) or 'none'}. Give its text in a "
            "column named answers, or name its column under `columns` as gold, gold_index (from 0) or gold_number "
            "(from 1). For minimal pairs, write {choices: [good, bad], gold: good}."
        )
    return right[0]
