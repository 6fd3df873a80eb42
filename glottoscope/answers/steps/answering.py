"""`generations`: a local model, a server, or answer files."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.endpoint import EndpointGenerator, require_key
from glottoscope.answers.generation import Generator, generate
from glottoscope.answers.imported import READER_VERSION, read_answers
from glottoscope.answers.journal import Journal
from glottoscope.answers.replies import is_cut_off
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.notes import Notes
from glottoscope.study import Model, Runnable
from glottoscope.workspace.declaration import Estimate
from glottoscope.workspace.digests import digest
from glottoscope.workspace.estimates import BYTES_PER_TOKEN, size_of, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import Stamp, read_parquet, read_stamp, write_parquet
from glottoscope.workspace.task import Task


def settings(project: Project, model: Model) -> dict[str, Any]:
    study = project.study
    if model.answers:
        return {
            "answers": [files.digests(project.workspace) for files in project.answer_files(model)],
            "readers version": READER_VERSION,
            "languages": sorted(study.languages or ()) or None,
            "limit": study.limit.questions,
        }
    budgets = {"max_new_tokens": study.max_new_tokens, "max_reasoning_tokens": study.max_reasoning_tokens}
    return {"model": project.identity(model)} | budgets | ({"dtype": study.dtype} if model.hub else {})


def unused_settings(stamp: Stamp, partition: Path) -> set[str]:
    """Format 1 had no reasoning budget. Its answers need one only if that could finish a cut-off response."""
    is_used = stamp.details.get("n_with_reasoning_budget")
    if is_used is None and stamp.details.get("n_truncated"):
        rows = read_parquet(partition)
        is_used = any(is_cut_off(text, True) for text in rows.filter(rows["is_truncated"])["response"].to_pylist())
    return set() if is_used else {"max_reasoning_tokens"}


def estimate(project: Project, model: Model) -> Estimate:
    if model.answers:
        return Estimate()
    size = size_of(project, model, "questions")
    written = size.items * project.study.max_new_tokens
    disk_bytes = round(2 * written * BYTES_PER_TOKEN)  # in the journal and in the partition
    return Estimate(size.tokens, written, disk_bytes, downloads=weights_to_download(project, model))


def check(project: Project, model: Model) -> None:
    """Answer files are checked by reading them. The rows are kept for `compute`, so that it need not do so again."""
    if model.endpoint:
        require_key(model.endpoint)
    if model.answers:
        inputs, notes = _answer_inputs(project, model), Notes()
        rows = _read_answer_files(project, model, notes)
        if project.workspace.is_writable:
            with project.workspace.working_on(f"generations-{model.name}") as scratch:
                write_parquet(_checked(project, model), scratch, GENERATIONS, [rows], inputs, notes)


def compute(task: Task) -> Iterator[pa.Table]:
    model, study = task.model, task.project.study
    generator: Generator
    if model.answers:
        yield _imported(task)
        return
    if model.endpoint:
        generator = EndpointGenerator(model.endpoint, study.max_new_tokens, study.max_reasoning_tokens)
    else:
        from glottoscope.answers.local import LocalGenerator

        generator = LocalGenerator(task.claim(model), study.max_new_tokens, study.max_reasoning_tokens)
    yield generate(generator, task.rows("questions"), journal(task, model), task.notes)


def journal(task: Task, of: Runnable) -> Journal:
    path = task.project.workspace.journal(task.step.name, task.model.name)
    saved = Journal(path, digest(task.project.identity(of)))
    return task.held.enter_context(saved.asking_again()) if task.is_forced else saved


def _imported(task: Task) -> pa.Table:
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
