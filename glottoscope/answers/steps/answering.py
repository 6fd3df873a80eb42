"""`generations`: a local model, a server, or answer files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.endpoint import EndpointGenerator
from glottoscope.answers.generation import Generator, Request, generate, requests_for, saved_replies
from glottoscope.answers.keys import read_key
from glottoscope.answers.replies import is_cut_off
from glottoscope.answers.steps import importing
from glottoscope.answers.steps.journals import is_known_by_name, journal_of, open_journal
from glottoscope.answers.templates import asked_prompts
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.study import Model
from glottoscope.workspace.declaration import Estimate
from glottoscope.workspace.estimates import BYTES_PER_TOKEN, size_of, size_of_rows, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import Stamp, read_parquet
from glottoscope.workspace.task import Task


def settings(project: Project, model: Model) -> dict[str, Any]:
    study = project.study
    if model.answers:
        return importing.settings(project, model)
    who = {"model": project.identity(model)} | ({"name": model.name} if is_known_by_name(model) else {})
    budgets = {"max_new_tokens": study.max_new_tokens, "max_reasoning_tokens": study.max_reasoning_tokens}
    return who | budgets | ({"dtype": study.dtype} if model.hub else {}) | model.condition_settings


def is_reasoning_budget_unused(stamp: Stamp, partition: Path) -> bool:
    """Format 1 had no reasoning budget. Its answers need one only if that could finish a cut-off response."""
    is_used = stamp.details.get("n_with_reasoning_budget")
    if is_used is None and stamp.details.get("n_truncated"):
        rows = read_parquet(partition)
        is_used = any(is_cut_off(text, True) for text in rows.filter(rows["is_truncated"])["response"].to_pylist())
    return not is_used


def estimate(project: Project, model: Model) -> Estimate:
    if model.answers:
        return Estimate()
    if project.corpora["questions"].files.missing:
        size = size_of(project, model, "questions")
        own_length = project.corpora["questions"].files.source.settings.get("max_new_tokens")
        written = size.items * (own_length or project.study.max_new_tokens)
    else:
        beside = "".join(f"{message['content']} " for message in model.conditions.messages("")[:-1])
        unsaved = _unsaved(project, model)
        asked = pa.table({"prompt": pa.array([beside + request.prompt for request in unsaved], pa.string())})
        size = size_of_rows(project, model, "questions", asked)
        written = sum(request.max_new_tokens for request in unsaved)
    disk_bytes = round(2 * written * BYTES_PER_TOKEN)  # in the journal and in the partition
    return Estimate(size.tokens, written, disk_bytes, downloads=weights_to_download(project, model) if written else {})


def check(project: Project, model: Model) -> None:
    if model.answers:
        importing.check(project, model)
    elif model.endpoint and _unsaved(project, model):
        read_key(model.endpoint)
    elif model.hub and _unsaved(project, model):
        from glottoscope.answers.local import check_conditions

        project.pin(model).loaded_bytes()  # raises if its quantisation lacks a library
        check_conditions(project.pin(model).checkpoint, model.conditions)


def compute(task: Task) -> Iterator[pa.Table]:
    project, model = task.project, task.model
    if model.answers:
        yield importing.compute(task)
        return
    generator = _generator(project, model, task.claim(model) if model.hub else None)
    yield generate(generator, task.rows("questions"), open_journal(task, model), task.notes, model.template)


def _generator(project: Project, model: Model, checkpoint: Checkpoint | None) -> Generator:
    budgets = project.study.max_new_tokens, project.study.max_reasoning_tokens
    if model.endpoint:
        return EndpointGenerator(model.endpoint, *budgets, model.conditions)
    from glottoscope.answers.local import LocalGenerator

    questions = project.rows("questions")
    languages = dict(zip(asked_prompts(questions, model.template), questions["prompt_code"].to_pylist(), strict=True))
    return LocalGenerator(checkpoint or project.pin(model).checkpoint, *budgets, model.conditions, languages)


def _unsaved(project: Project, model: Model) -> list[Request]:
    questions = project.rows("questions")
    requests = list(dict.fromkeys(requests_for(questions, model.template, project.study.max_new_tokens)))
    if model.name in project.forced:
        return requests
    journal, own = journal_of(project, "generations", model, model), _generator(project, model, None)
    saved = saved_replies(own, requests, journal)
    return [request for request in requests if request not in saved]
