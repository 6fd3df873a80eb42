"""Answers made elsewhere: MultiQ's released files, the Language Confusion Benchmark's, or the user's own."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from glottoscope.answers.schemas import GENERATIONS
from glottoscope.corpora.questions import ID, LANGUAGE, PROMPT
from glottoscope.corpora.selection import Languages, select_codes, within_limit
from glottoscope.corpora.tables import open_table
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, language_key, tidy_code
from glottoscope.notes import Notes

READER_VERSION = 1  # raise it when the same files would give other rows
OWN_DATASET = "answers"  # the data set of answers that match no question file
_CONTENT = {
    "response": ("response", "model_completion", "completion"),
    "imported_label": ("detected_language",),
    "imported_verdict": ("is_correct", "eval_completion"),
}
_KNOWN = {*ID, *LANGUAGE, *PROMPT, *(name for names in _CONTENT.values() for name in names)}

Key = tuple[str, str, str]  # dataset, prompt_code, question_id
Answers = dict[Key, dict[str, str]]


def read_answers(
    paths: Sequence[Path], questions: pa.Table, languages: Languages, limit: int | None, notes: Notes
) -> pa.Table:
    """Joins the files on id and language, and takes prompts from `questions` where the keys match."""
    answers: Answers = {}
    files = [(path, *_read_into(answers, path, notes)) for path in paths]
    _check_joinable(files)
    codes = set(select_codes((code for _, code, _ in answers), languages, paths[0], notes))
    answers, codes = _attach_questions(answers, codes, questions, notes)

    kept: set[Key] = set()
    for dataset in sorted({key[0] for key in answers}):
        keys = [(code, name) for own, code, name in answers if own == dataset]
        notes.details.setdefault("prompt_languages", {})[dataset] = sorted({str(find_language(c)) for c, _ in keys})
        asked = questions.filter(pc.field("dataset") == dataset)["question_id"].to_pylist()
        kept |= {(dataset, *key) for key in within_limit((key for key in keys if key[0] in codes), limit, notes, asked)}
    rows = [
        dict(_without_blanks(fields), dataset=dataset, prompt_code=code, question_id=name, language=find_language(code))
        for (dataset, code, name), fields in answers.items()
        if (dataset, code, name) in kept
    ]
    return pa.Table.from_pylist(rows, GENERATIONS)


def _check_joinable(files: list[tuple[Path, set[str], set[Key]]]) -> None:
    """Rows that should join and do not would count each prompt twice."""
    for path, fields, keys in files:
        partners = [(other, own_keys) for other, own_fields, own_keys in files if not fields & own_fields]
        if not partners:
            continue
        theirs = set().union(*(own_keys for _, own_keys in partners))
        codes, their_codes = ({code for _, code, _ in own} for own in (keys, theirs))
        unmatched = {find_language(code): code for code in their_codes - codes}
        clashes = sorted(
            f"{code} and {unmatched[key]}" for code in codes - their_codes if (key := find_language(code)) in unmatched
        )
        if clashes or not keys & theirs:
            problem = f"write one language as {clashes[0]}" if clashes else "have no id and language in common"
            raise GlottoscopeError(
                f"{path} and {partners[0][0]} {problem}, so they cannot be joined. "
                "Use the same ids and language codes in both."
            )


def _read_into(answers: Answers, path: Path, notes: Notes) -> tuple[set[str], set[Key]]:
    """Returns the kinds of content that the file has, and its keys."""
    table = open_table(path, _KNOWN.__contains__, "the columns id, language and response")
    id_column, language_column = table.require(*ID), table.require(*LANGUAGE)
    table.require(*(name for names in _CONTENT.values() for name in names))
    found = {field: table.find(*names) for field, names in (_CONTENT | {"prompt": PROMPT}).items()}
    columns = {field: column for field, column in found.items() if column is not None}
    is_confusion_benchmark = {"task", "source", "completion"} <= set(table.header)

    keys: set[Key] = set()
    for line, cells in table.rows():
        dataset, name = OWN_DATASET, table.filled(line, cells, id_column)
        code = table.filled(line, cells, language_column)
        if find_language(code) is None:
            language_key(code, table.place(line))
        if is_confusion_benchmark:
            dataset = table.filled(line, cells, table.require("task"))
            name = f"{table.filled(line, cells, table.require('source'))}:{name}"
        key = (dataset, tidy_code(code), name)
        known = answers.setdefault(key, {})
        for field, column in columns.items():
            value = cells[column] if field == "response" else cells[column].strip()
            earlier = known.get(field, "")
            # Another file may fill a blank; within one file, a blank and a value disagree.
            if earlier.strip() != value.strip() and (key in keys or (earlier and value)):
                raise GlottoscopeError(
                    f"{table.place(line)}: id {name} in {code} has another {table.header[column]} in an "
                    "earlier row or file. Keep one; each model needs its own files."
                )
            known[field] = earlier or value
        notes.leave_out("repeated row", key in keys)
        keys.add(key)
    if not keys:
        raise GlottoscopeError(f"{path} has no rows under its header. Fill it or remove it from the study.")
    return columns.keys() - {"prompt"}, keys


def _attach_questions(answers: Answers, codes: set[str], questions: pa.Table, notes: Notes) -> tuple[Answers, set[str]]:
    """If the answers are to these questions, moves them into that data set, with its spelling of `codes`."""
    asked = questions.to_pydict()
    prompts = dict(zip(zip(asked["prompt_code"], asked["question_id"], strict=True), asked["prompt"], strict=True))
    spelling = {code: code for _, code, _ in answers} | _question_codes(codes, set(asked["prompt_code"]))
    own = {(spelling[key[1]], key[2]): fields for key, fields in answers.items() if key[0] == OWN_DATASET}
    matched = own.keys() & prompts.keys()
    # Ids such as 1, 2, 3 match by accident. A file's own prompts, template and all, tell.
    n_other = sum(_squeezed(prompts[key]) not in _squeezed(own[key].get("prompt") or prompts[key]) for key in matched)
    if n_other:
        notes.details["n_prompts_unlike_the_questions"] = n_other
    if n_other >= len(matched) / 2:
        return answers, codes

    notes.leave_out("question without an imported answer", len(prompts.keys() - own.keys()))
    attached = {key: fields for key, fields in answers.items() if key[0] != OWN_DATASET}
    for key, fields in own.items():
        attached[asked["dataset"][0], *key] = fields | {"prompt": fields.get("prompt") or prompts.get(key, "")}
    return attached, codes | {spelling[code] for code in codes}


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _question_codes(answered: set[str], asked: set[str]) -> dict[str, str]:
    """Maps `eng` in the answers to `en` in the questions, where that is the only way to read it."""
    spelling = {}
    for code in answered:
        same = {other for other in answered | asked if find_language(other) == find_language(code)}
        is_plain = len(same & asked) == 1 and len(same & answered) == 1
        spelling[code] = min(same & asked) if is_plain else code
    return spelling


def _without_blanks(fields: dict[str, str]) -> dict[str, str]:
    """A blank is for the pipeline to fill in. A blank response, or label with no response, is an answer."""
    meaningful = {"response"} if "response" in fields else {"imported_label"}
    return {field: value for field, value in fields.items() if value or field in meaningful}
