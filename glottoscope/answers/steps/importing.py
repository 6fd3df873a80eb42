"""`generations` of a model whose answers come from files."""

from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.imported import READER_VERSION, read_answers
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.notes import Notes
from glottoscope.study import Model
from glottoscope.workspace.digests import digest
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import read_parquet, read_stamp, write_parquet
from glottoscope.workspace.task import Task


def settings(project: Project, model: Model) -> dict[str, Any]:
    return {
        "answers": [files.digests(project.workspace) for files in project.answer_files(model)],
        "readers version": READER_VERSION,
        "languages": sorted(project.study.languages or ()) or None,
        "limit": project.study.limit.questions,
    }


def check(project: Project, model: Model) -> None:
    """Answer files are checked by reading them. The rows are kept for `compute`, so that it need not do so again."""
    inputs, notes = _answer_inputs(project, model), Notes()
    rows = _read_answer_files(project, model, notes)
    if project.workspace.is_writable:
        with project.workspace.working_on(f"generations-{model.name}") as scratch:
            write_parquet(_checked(project, model), scratch, GENERATIONS, [rows], inputs, notes)


def compute(task: Task) -> pa.Table:
    path = _checked(task.project, task.model)
    stamp = read_stamp(path)
    if stamp and stamp.fingerprint == digest(_answer_inputs(task.project, task.model)):
        task.notes.left_out, task.notes.details = Counter(stamp.left_out), stamp.details
        rows = read_parquet(path)
    else:
        rows = _read_answer_files(task.project, task.model, task.notes)
    path.unlink(missing_ok=True)
    return rows


def _answer_inputs(project: Project, model: Model) -> dict[str, Any]:
    questions = project.corpora.get("questions")
    return settings(project, model) | {"questions": questions and questions.rows_digest()}


def _checked(project: Project, model: Model) -> Path:
    return project.workspace.root / "cache" / "answers" / f"{model.name}.parquet"


def _read_answer_files(project: Project, model: Model, notes: Notes) -> pa.Table:
    paths = [path for files in project.answer_files(model) for path in files.paths]
    study = project.study
    return read_answers(paths, project.rows("questions"), study.languages, study.limit.questions, notes)
