"""Question files: MultiQ, or any table with id, language, prompt and optionally gold answers."""

import ast
import re
from pathlib import Path

import pyarrow as pa

from glottoscope import schemas
from glottoscope.corpora.selection import Languages, select_codes, within_limit
from glottoscope.corpora.tables import open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.notes import Notes

ID = ("question_id", "id")
LANGUAGE = ("prompt_code", "language", "lang")
PROMPT = ("prompt", "question")
_GOLD = ("gold_answers", "gold_answer", "gold", "answers", "answer")
_NO_COMMA = r"""(['"])\s+(?=['"])"""


def read_questions(path: Path, dataset: str, languages: Languages, limit: int | None, notes: Notes) -> pa.Table:
    table = open_table(path, {*ID, *LANGUAGE, *PROMPT, *_GOLD}.__contains__, "the columns id, language and prompt")
    columns = [table.require(*names) for names in (ID, LANGUAGE, PROMPT)]
    gold_column = table.find(*_GOLD)

    questions: dict[tuple[str, str], tuple[str, list[str]]] = {}
    lines: dict[tuple[str, str], int] = {}
    for line, cells in table.rows():
        question_id, code, prompt = (table.filled(line, cells, column) for column in columns)
        language_key(code, table.place(line))
        key = (question_id, tidy_code(code))
        content = (prompt, [] if gold_column is None else _gold_answers(cells[gold_column].strip()))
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
    english = {name: prompt for (name, code), (prompt, _) in questions.items() if find_language(code) == "en"}
    rows = [
        {
            "dataset": dataset,
            "prompt_code": code,
            "question_id": name,
            "language": find_language(code),
            "prompt": prompt,
            "english_prompt": english.get(name),
            "gold_answers": gold,
        }
        for (name, code), (prompt, gold) in questions.items()
        if (code, name) in kept
    ]
    return pa.Table.from_pylist(rows, schemas.QUESTIONS)


def _gold_answers(cell: str) -> list[str]:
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
