"""Question files: MultiQ, or any table with id, language, prompt and optionally gold answers and choices."""

import ast
import re
from pathlib import Path

import pyarrow as pa

from glottoscope.answers.spelling import answer_key
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.selection import Languages, select_codes, within_limit
from glottoscope.corpora.tables import open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.notes import Notes

ID = ("question_id", "id")
LANGUAGE = ("prompt_code", "language", "lang")
PROMPT = ("prompt", "question")
_GOLD = ("gold_answers", "gold_answer", "gold", "answers", "answer")
_CHOICES = "choices"
_NO_COMMA = r"""(['"])\s+(?=['"])"""


def read_questions(path: Path, dataset: str, languages: Languages, limit: int | None, notes: Notes) -> pa.Table:
    known = {*ID, *LANGUAGE, *PROMPT, *_GOLD, _CHOICES}
    table = open_table(path, known.__contains__, "the columns id, language and prompt")
    columns = [table.require(*names) for names in (ID, LANGUAGE, PROMPT)]
    list_columns = table.find(*_GOLD), table.find(_CHOICES)

    questions: dict[tuple[str, str], tuple[str, list[str], list[str]]] = {}
    lines: dict[tuple[str, str], int] = {}
    for line, cells in table.rows():
        question_id, code, prompt = (table.filled(line, cells, column) for column in columns)
        language_key(code, table.place(line))
        key = (question_id, tidy_code(code))
        gold, choices = ([] if column is None else _answers(cells[column].strip()) for column in list_columns)
        _check_choices(gold, choices, table.place(line))
        content = (prompt, gold, choices)
        if questions.setdefault(key, content) != content:
            raise GlottoscopeError(
                f"{table.place(line)}: question {question_id} in {code} differs from the one on line "
                f"{lines[key]}. Remove one, or give it another id."
            )
        if lines.setdefault(key, line) != line:
            notes.leave_out("repeated row")

    codes = set(select_codes((code for _, code in questions), languages, path, notes))
    kept = within_limit(((code, name) for name, code in questions if code in codes), limit, notes)
    notes.details["prompt_languages"] = {dataset: sorted({str(find_language(code)) for _, code in questions})}
    english = {name: prompt for (name, code), (prompt, _, _) in questions.items() if find_language(code) == "en"}
    rows = [
        {
            "dataset": dataset,
            "prompt_code": code,
            "question_id": name,
            "language": find_language(code),
            "prompt": prompt,
            "english_prompt": english.get(name),
            "gold_answers": gold,
            "choices": choices,
        }
        for (name, code), (prompt, gold, choices) in questions.items()
        if (code, name) in kept
    ]
    return pa.Table.from_pylist(rows, QUESTIONS)


def _check_choices(gold: list[str], choices: list[str], place: str) -> None:
    """One gold answer must be a choice. The others may be more ways to name it, as in `B|Paris`."""
    if not gold or not choices:
        return
    right, offered = ({answer_key(answer) for answer in answers} for answers in (gold, choices))
    if not right & offered:
        raise GlottoscopeError(
            f"{place}: the gold answer {'|'.join(gold)[:80]!r} is not among the choices {'|'.join(choices)[:200]!r}. "
            "Write it as it is in choices, or add it there. Put | between choices."
        )


def _answers(cell: str) -> list[str]:
    """`Paris|Parigi`, or a list as JSON, Python or numpy write it."""
    answers = cell.split("|")
    if cell.startswith("[") and cell.endswith("]"):
        try:
            answers = [str(answer) for answer in ast.literal_eval(re.sub(_NO_COMMA, r"\1, ", cell))]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            answers = cell.split("|")
    answers = [answer.strip() for answer in answers if answer.strip()]
    # A column of numbers with gaps comes out of pandas as 4.0.
    return answers + [answer.removesuffix(".0") for answer in answers if re.fullmatch(r"-?\d+\.0", answer)]
