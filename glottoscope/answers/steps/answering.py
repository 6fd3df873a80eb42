"""`generations`: a local model, a server, or answer files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.endpoint import EndpointGenerator
from glottoscope.answers.generation import Generator, Request, generate, requests_for, saved_replies
from glottoscope.answers.keys import read_key
from glottoscope.answers.steps import importing
from glottoscope.answers.steps.journals import is_known_by_name, journal_of, open_journal
from glottoscope.answers.templates import asked_prompts
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.study import Model
from glottoscope.workspace.declaration import Estimate
from glottoscope.workspace.estimates import BYTES_PER_TOKEN, answer_tokens, size_of, size_of_rows, weights_to_download
from glottoscope.workspace.project import Project
from glottoscope.workspace.store import Stamp
from glottoscope.workspace.task import Task


def settings(project: Project, model: Model) -> dict[str, Any]:
    study = project.study
    if model.answers:
        return importing.settings(project, model)
    who = {"model": project.identity(model)} | ({"name": model.name} if is_known_by_name(model) else {})
    budgets = {"max_new_tokens": study.max_new_tokens, "max_reasoning_tokens": study.max_reasoning_tokens}
    dtype = {"dtype": study.dtype} if model.hub else {}
    return who | budgets | dtype | model.condition_settings | project.prompt_settings(model)


def is_reasoning_budget_unused(stamp: Stamp, partition: Path) -> bool:
    """Says whether no reply needed the reasoning budget, so that another budget would give the same rows."""
    return not stamp.details.get("n_with_reasoning_budget")


def estimate(project: Project, model: Model) -> Estimate:
    if model.answers:
        return Estimate()
    if project.corpora["questions"].files.missing:
        size = size_of(project, model, "questions")
        written = answer_tokens(project)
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
    journal, own = journal_of(project, "generations", model, model), _generator(project, model, None)
    saved = saved_replies(own, requests, journal)
    return [request for request in requests if request not in saved]
