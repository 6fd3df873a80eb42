"""The step `generations`, which asks a local model or a server, or reads answer files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from glottoscope.answers.asking import Generator, Request, generate, requests_for, saved_replies
from glottoscope.answers.steps import importing
from glottoscope.answers.steps.directions import DIRECTIONS
from glottoscope.answers.steps.journals import is_known_by_name, journal_of, open_journal
from glottoscope.answers.steps.steered import read_steering, with_directions
from glottoscope.conditions import text_of
from glottoscope.generation.journal import Journal
from glottoscope.generation.served.endpoint import EndpointGenerator
from glottoscope.generation.served.keys import read_key
from glottoscope.generation.templates import asked_prompts
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.notes import Notes
from glottoscope.steps.declaration import Estimate
from glottoscope.steps.estimates import BYTES_PER_TOKEN, answer_tokens, size_of, size_of_rows, weights_to_download
from glottoscope.steps.inputs import NEEDS_WEIGHTS, Inputs
from glottoscope.steps.task import Task
from glottoscope.workspace.store import Stamp


def settings(inputs: Inputs) -> dict[str, Any]:
    study = inputs.study
    if inputs.model.answers:
        return importing.settings(inputs)
    who = {"model": inputs.identity} | ({"name": inputs.model.name} if is_known_by_name(inputs.model) else {})
    budgets = {"max_new_tokens": study.max_new_tokens, "max_reasoning_tokens": study.max_reasoning_tokens}
    dtype = {"dtype": study.dtype} if inputs.model.hub else {}
    return who | budgets | dtype | inputs.condition_settings | inputs.prompt_settings


def is_reasoning_budget_unused(stamp: Stamp, partition: Path) -> bool:
    """Says whether no reply needed the reasoning budget, so that another budget would give the same rows."""
    return not stamp.details.get("n_with_reasoning_budget")


def estimate(inputs: Inputs) -> Estimate:
    if inputs.model.answers or inputs.is_gone:
        return Estimate()
    keys = ("questions", "sentences") if inputs.model.steer else ("questions",)
    if any(inputs.corpora[key].files.missing for key in keys):
        size = size_of(inputs, "questions")
        written = answer_tokens(inputs)
    else:
        beside = "".join(f"{message['content']} " for message in inputs.model.conditions.messages("")[:-1])
        unsaved = _unsaved(inputs)
        asked = pa.table({"prompt": pa.array([beside + text_of(own.prompt) for own in unsaved], pa.string())})
        size = size_of_rows(inputs, "questions", asked)
        written = sum(request.max_new_tokens for request in unsaved)
    disk_bytes = round(2 * written * BYTES_PER_TOKEN)  # in the journal and in the partition
    return Estimate(size.tokens, written, disk_bytes, downloads=weights_to_download(inputs) if written else {})


def check(inputs: Inputs) -> None:
    if inputs.model.answers:
        importing.check(inputs)
    elif inputs.model.endpoint and _unsaved(inputs):
        read_key(inputs.model.endpoint)
    elif inputs.model.hub and not inputs.is_gone and _unsaved(inputs):
        from glottoscope.generation.local.generator import check_conditions

        inputs.pin.loaded_bytes()  # raises if its quantisation lacks a library
        check_conditions(inputs.pin.checkpoint, inputs.model.conditions)
        if inputs.model.steer:
            from glottoscope.models.blocks import blocks

            blocks(inputs.outline)  # raises if they cannot be told apart


def compute(task: Task) -> Iterator[pa.Table]:
    inputs = task.inputs
    if inputs.model.answers:
        yield importing.compute(task)
        return
    questions = with_directions(inputs, task.rows("questions"), task.notes)
    if inputs.is_gone:
        yield _from_saved_replies(inputs, questions, task.notes)
        return
    generator = _generator(inputs, task.claim(inputs) if inputs.model.hub else None, task.upstream.get(DIRECTIONS.name))
    yield generate(generator, questions, open_journal(task, inputs), task.notes, inputs.model.template)


def _from_saved_replies(inputs: Inputs, questions: pa.Table, notes: Notes) -> pa.Table:
    """Returns the rows that need no weights. With `dtype: auto`, they may have been made in another precision."""
    checkpoint, journal = inputs.pin.checkpoint, journal_of(inputs, "generations", inputs)
    dtypes = ("auto", "bfloat16", "float32") if checkpoint.dtype == "auto" else (checkpoint.dtype,)
    generators = [_generator(inputs, replace(checkpoint, dtype=dtype)) for dtype in dtypes]
    requests = requests_for(questions, inputs.model.template, inputs.study.max_new_tokens)
    options = ((own, _is_saved(own, requests, journal)) for own in generators)
    generator, is_saved = max(options, key=lambda option: sum(option[1]))
    notes.leave_out(NEEDS_WEIGHTS, is_saved.count(False))
    return generate(generator, questions.filter(is_saved), journal, notes, inputs.model.template)


def _generator(inputs: Inputs, checkpoint: Checkpoint | None = None, directions: Path | None = None) -> Generator:
    budgets = inputs.study.max_new_tokens, inputs.study.max_reasoning_tokens
    if inputs.model.endpoint:
        return EndpointGenerator(inputs.model.endpoint, *budgets, inputs.model.conditions)
    from glottoscope.generation.local.generator import LocalGenerator

    questions = inputs.rows("questions")
    languages = dict(
        zip(asked_prompts(questions, inputs.model.template), questions["prompt_code"].to_pylist(), strict=True)
    )
    steering = read_steering(inputs, directions) if directions else None
    return LocalGenerator(checkpoint or inputs.pin.checkpoint, *budgets, inputs.model.conditions, languages, steering)


def _unsaved(inputs: Inputs) -> list[Request]:
    questions = with_directions(inputs, inputs.rows("questions"), Notes())
    requests = list(dict.fromkeys(requests_for(questions, inputs.model.template, inputs.study.max_new_tokens)))
    is_saved = _is_saved(_generator(inputs), requests, journal_of(inputs, "generations", inputs))
    return [request for request, own in zip(requests, is_saved, strict=True) if not own]


def _is_saved(generator: Generator, requests: list[Request], journal: Journal) -> list[bool]:
    saved = saved_replies(generator, requests, journal)
    return [request.prompt in saved[request.max_new_tokens] for request in requests]
