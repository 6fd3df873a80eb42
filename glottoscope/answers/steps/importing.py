"""The step `generations` of a model whose answers come from files."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.files.formats import answer_files
from glottoscope.answers.files.imported import FOR_GRADING, IMPORTED, READER_VERSION, read_answers
from glottoscope.columns import ANSWER_KEY
from glottoscope.corpora.containers import collector_paused, python_rows
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.notes import Notes
from glottoscope.steps.inputs import Inputs
from glottoscope.steps.task import Task
from glottoscope.text_files import within_limits
from glottoscope.workspace.code import code_inputs
from glottoscope.workspace.corpora import codes_by_dataset
from glottoscope.workspace.digests import digest
from glottoscope.workspace.store import read_parquet, read_stamp, write_parquet


def settings(inputs: Inputs) -> dict[str, Any]:
    sources = inputs.answer_files
    return {
        "answers": [files.digests(inputs.workspace, answer_files) for files in sources],
        "source settings": [files.source.settings for files in sources],
        "readers version": READER_VERSION,
        "languages": sorted(inputs.study.languages or ()) or None,
        "limit": inputs.study.limit.questions,
    }


def check(inputs: Inputs) -> None:
    """Answer files are checked by reading them. The rows are kept, so that no step need read them again."""
    made_from, notes = _made_from(inputs), Notes()
    rows = _read_answer_files(inputs, notes)
    inputs.once(_noted_by_check).details = notes.details
    if inputs.workspace.is_writable:
        with inputs.workspace.working_on(f"generations-{inputs.model.name}") as scratch:
            write_parquet(_kept(inputs), scratch, IMPORTED, [rows], made_from, notes)


def details(inputs: Inputs) -> dict[str, Any]:
    """Returns what reading notes of the files that are here, with the questions that are here. It downloads nothing."""
    if checked := inputs.once(_noted_by_check).details:
        return checked
    notes = Notes()
    if any(not files.missing for files in inputs.answer_files):
        _read_answer_files(inputs, notes)
    return notes.details


def _noted_by_check(_: Inputs) -> Notes:
    """A dry run stores nothing, so it prints these notes, and need not read the files again."""
    return Notes()


def compute(task: Task) -> pa.Table:
    """Rows that add to the questions stay kept, since grading needs more of them than GENERATIONS has."""
    inputs, notes = task.inputs, task.notes
    made_from, rows = _made_from(inputs), _kept_rows(inputs, notes)
    if rows is None:
        rows = _read_answer_files(inputs, notes)
        if notes.details["adds_to_questions"]:
            write_parquet(_kept(inputs), task.scratch, IMPORTED, [rows], made_from, notes)
    if not notes.details["adds_to_questions"]:
        forget_rows(inputs)
    return rows


def forget_rows(inputs: Inputs) -> None:
    """Deletes the rows that were kept for a model's steps."""
    _kept(inputs).unlink(missing_ok=True)


@collector_paused()
def questions_with_gold(task: Task, generations: Path) -> pa.Table:
    """Returns the study's questions, with what the model's answer files and their settings add for grading.

    The study's gold answers, choices and passage come first, but the answers' own `answer_pattern` and `grade` do.
    """
    questions, stamp = task.rows("questions"), read_stamp(generations)
    if stamp is None or not stamp.details.get("adds_to_questions"):
        return questions
    own = _kept_rows(task.inputs, Notes()) or _read_answer_files(task.inputs, Notes())
    by_key = dict(zip(python_rows(questions, *ANSWER_KEY), questions.to_pylist(), strict=True))
    own = own.select([*ANSWER_KEY, "language", "prompt", "options", *FOR_GRADING])
    for key, row in zip(python_rows(own, *ANSWER_KEY), own.to_pylist(), strict=True):
        blank = row | {"prompt": row["prompt"] or "", "gold_answers": [], "choices": []}
        question = by_key.setdefault(key, blank)
        # The grader reads the options' letters out of the prompt.
        if row["options"] and not question["choices"] and row["options"] not in question["prompt"]:
            question["prompt"] += f"\n{row['options']}"
        row["context"] = question["context"] or row["context"]
        question |= {name: row[name] for name in FOR_GRADING if row[name]}
    return pa.Table.from_pylist(list(by_key.values()), QUESTIONS)


def _made_from(inputs: Inputs) -> dict[str, Any]:
    questions = inputs.corpora.get("questions")
    return settings(inputs) | {"questions": questions and questions.rows_digest()} | code_inputs(__name__)


def _kept(inputs: Inputs) -> Path:
    return inputs.workspace.root / "cache" / "answers" / f"{inputs.model.name}.parquet"


def _kept_rows(inputs: Inputs, notes: Notes) -> pa.Table | None:
    """Returns what an earlier reading gave, if it was of the same files. Another run may delete that at any time."""
    with suppress(FileNotFoundError):
        if (stamp := read_stamp(_kept(inputs))) and stamp.fingerprint == digest(_made_from(inputs)):
            rows = read_parquet(_kept(inputs))
            notes.left_out, notes.details = Counter(stamp.left_out), stamp.details
            return rows
    return None


def _read_answer_files(inputs: Inputs, notes: Notes) -> pa.Table:
    """Reading downloads nothing. In a run, taking the digests has done that."""
    sources = [(path, own.source) for own in inputs.answer_files if not own.missing for path in own.paths]
    study, corpus = inputs.study, inputs.corpora.get("questions")
    questions = corpus.local_rows() if corpus else QUESTIONS.empty_table()
    with within_limits(f"The answers of {inputs.model.name}"):
        rows = read_answers(sources, questions, study.languages, study.limit.questions, notes)
    notes.details["languages_read"] = codes_by_dataset(rows, "")
    return rows
