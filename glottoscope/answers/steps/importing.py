"""`generations` of a model whose answers come from files."""

from collections import Counter
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa

from glottoscope.answers.imported import FOR_GRADING, READER_VERSION, read_answers
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.columns import ANSWER_KEY
from glottoscope.corpora.schemas import QUESTIONS
from glottoscope.corpora.text import within_limits
from glottoscope.notes import Notes
from glottoscope.study import Model
from glottoscope.workspace.corpora import codes_by_dataset
from glottoscope.workspace.digests import digest
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import read_parquet, read_stamp, write_parquet
from glottoscope.workspace.task import Task

# What `check` noted, so that a dry run, which stores nothing, need not read the files again to print it.
_noted: WeakKeyDictionary[Project, dict[str, Notes]] = WeakKeyDictionary()


def settings(project: Project, model: Model) -> dict[str, Any]:
    sources = project.answer_files(model)
    return {
        "answers": [files.digests(project.workspace) for files in sources],
        "source settings": [files.source.settings for files in sources],
        "readers version": READER_VERSION,
        "languages": sorted(project.study.languages or ()) or None,
        "limit": project.study.limit.questions,
    }


def check(project: Project, model: Model) -> None:
    """Answer files are checked by reading them. The rows are kept for `compute`, so that it need not do so again."""
    inputs, notes = _answer_inputs(project, model), Notes()
    rows = _read_answer_files(project, model, notes)
    _noted.setdefault(project, {})[model.name] = notes
    if project.workspace.is_writable:
        with project.workspace.working_on(f"generations-{model.name}") as scratch:
            write_parquet(_checked(project, model), scratch, GENERATIONS, [rows], inputs, notes)


def details(project: Project, model: Model) -> dict[str, Any]:
    """Returns what reading notes of the files that are here, with the questions that are here. It downloads nothing."""
    if model.name in _noted.get(project, {}):
        return _noted[project][model.name].details
    notes = Notes()
    if any(not files.missing for files in project.answer_files(model)):
        _read_answer_files(project, model, notes)
    return notes.details


def compute(task: Task) -> pa.Table:
    path, inputs = _checked(task.project, task.model), _answer_inputs(task.project, task.model)
    stamp = read_stamp(path)
    if stamp and stamp.fingerprint == digest(inputs):
        task.notes.left_out, task.notes.details = Counter(stamp.left_out), stamp.details
        rows = read_parquet(path)
    else:
        rows = _read_answer_files(task.project, task.model, task.notes)
    path.unlink(missing_ok=True)
    return rows


def questions_with_gold(task: Task, generations: Path) -> pa.Table:
    """Returns the study's questions, with what the model's answer files and their settings add for grading.

    The study's gold answers, choices and passage come first, but the answers' own `answer_pattern` and `grade` do.
    """
    questions, stamp = task.rows("questions"), read_stamp(generations)
    if stamp is None or not stamp.details.get("adds_to_questions"):
        return questions
    by_key = {tuple(row[name] for name in ANSWER_KEY): row for row in questions.to_pylist()}
    for row in _read_answer_files(task.project, task.model, Notes()).drop_columns("response").to_pylist():
        blank = row | {"prompt": row["prompt"] or "", "gold_answers": [], "choices": []}
        question = by_key.setdefault(tuple(row[name] for name in ANSWER_KEY), blank)
        # The grader reads the options' letters out of the prompt.
        if row["options"] and not question["choices"] and row["options"] not in question["prompt"]:
            question["prompt"] += f"\n{row['options']}"
        row["context"] = question["context"] or row["context"]
        question |= {name: row[name] for name in FOR_GRADING if row[name]}
    return pa.Table.from_pylist(list(by_key.values()), QUESTIONS)


def _answer_inputs(project: Project, model: Model) -> dict[str, Any]:
    questions = project.corpora.get("questions")
    return settings(project, model) | {"questions": questions and questions.rows_digest()}


def _checked(project: Project, model: Model) -> Path:
    return project.workspace.root / "cache" / "answers" / f"{model.name}.parquet"


def _read_answer_files(project: Project, model: Model, notes: Notes) -> pa.Table:
    """Reading downloads nothing. In a run, taking the digests has done that."""
    sources = [(path, own.source) for own in project.answer_files(model) if not own.missing for path in own.paths]
    study, corpus = project.study, project.corpora.get("questions")
    questions = corpus.local_rows() if corpus else QUESTIONS.empty_table()
    with within_limits(f"The answers of {model.name}"):
        rows = read_answers(sources, questions, study.languages, study.limit.questions, notes)
    notes.details["languages_read"] = codes_by_dataset(rows, "")
    return rows
