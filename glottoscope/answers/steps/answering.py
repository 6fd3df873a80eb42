"""`generations`: a local model, a server, or answer files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.endpoint import EndpointGenerator, require_key
from glottoscope.answers.generation import Generator, generate
from glottoscope.answers.journal import Journal
from glottoscope.answers.replies import is_cut_off
from glottoscope.answers.steps import importing
from glottoscope.study import Model, Runnable
from glottoscope.workspace.declaration import Estimate
from glottoscope.workspace.digests import digest
from glottoscope.workspace.estimates import BYTES_PER_TOKEN, size_of, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import Stamp, read_parquet
from glottoscope.workspace.task import Task


def settings(project: Project, model: Model) -> dict[str, Any]:
    study = project.study
    if model.answers:
        return importing.settings(project, model)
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
    if model.endpoint:
        require_key(model.endpoint)
    if model.answers:
        importing.check(project, model)


def compute(task: Task) -> Iterator[pa.Table]:
    model, study = task.model, task.project.study
    generator: Generator
    if model.answers:
        yield importing.compute(task)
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
