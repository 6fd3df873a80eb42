"""Question files: MultiQ, or any table with id, language, prompt and optionally gold answers."""

import ast
from pathlib import Path

import pyarrow as pa

from glottoscope import schemas
from glottoscope.corpora.selection import Languages, select_codes
from glottoscope.corpora.tables import open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.notes import Notes

ID = ("id", "question_id")
LANGUAGE = ("prompt_code", "language", "lang")
PROMPT = ("prompt", "question")
_GOLD = ("gold_answers", "gold_answer", "gold", "answers", "answer")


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
    kept_ids = set(list(dict.fromkeys(name for name, code in questions if code in codes))[:limit])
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
        if code in codes and name in kept_ids
    ]
    return pa.Table.from_pylist(rows, schemas.QUESTIONS)


def _gold_answers(cell: str) -> list[str]:
    """`Paris|Parigi`, or a list as JSON and pandas write it."""
    answers = cell.split("|")
    if cell.startswith("[") and cell.endswith("]"):
        try:
            answers = [str(answer) for answer in ast.literal_eval(cell)]
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            answers = cell.split("|")
    return [answer.strip() for answer in answers if answer.strip()]
