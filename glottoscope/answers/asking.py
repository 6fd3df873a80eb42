"""A model's answers to a table of questions (genus paper, section 3)."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Protocol

import pyarrow as pa

from glottoscope.answers.schemas import GENERATIONS
from glottoscope.conditions import Conditions, Prompt, SteeredPrompt
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.journal import Journal
from glottoscope.generation.replies import TOO_LONG, Reply, note_sampling
from glottoscope.generation.served_models import ServedModel
from glottoscope.generation.templates import asked_prompts, in_template
from glottoscope.notes import Notes

DIRECTION = "direction"  # a further column of a steered model's questions: each one's `SteeredPrompt.direction`


class Generator(Protocol):
    max_new_tokens: int  # for the questions that have no length of their own
    max_reasoning_tokens: int
    conditions: Conditions

    def settings(self, max_new_tokens: int | None = None) -> dict[str, Any]:
        """Returns what can change an answer, beside the model and the prompt. It loads and connects nothing."""

    def describe(self) -> dict[str, Any]:
        """Returns details for provenance. It loads and connects nothing."""

    def answer(self, prompts: list[Any], max_new_tokens: int | None = None) -> Iterator[tuple[Any, Reply]]:
        """Yields each prompt with its reply, as soon as that is ready. The prompt is the last user message.

        Only a local model takes a `SteeredPrompt` in place of a text.
        """


class Request(NamedTuple):
    prompt: Prompt  # inside its instruction and the template
    max_new_tokens: int


def requests_for(questions: pa.Table, template: str | None, max_new_tokens: int) -> list[Request]:
    """Returns what is asked for each row of QUESTIONS. `max_new_tokens` serves the rows that have none."""
    lengths = questions["max_new_tokens"].fill_null(max_new_tokens).to_pylist()
    texts = asked_prompts(questions, template)
    if DIRECTION in questions.column_names:
        return list(map(Request, map(SteeredPrompt, texts, questions[DIRECTION].to_pylist()), lengths))
    return list(map(Request, texts, lengths))


def saved_replies(generator: Generator, requests: list[Request], journal: Journal) -> dict[int, dict[Prompt, Reply]]:
    """Returns the journal's replies to these requests, by `max_new_tokens` and prompt."""
    by_length = _by_length(requests)
    groups = [(prompts, generator.settings(length)) for length, prompts in by_length.items()]
    return dict(zip(by_length, journal.saved_in_groups(groups, generator.max_reasoning_tokens), strict=True))


def generate(
    generator: Generator, questions: pa.Table, journal: Journal, notes: Notes, template: str | None = None
) -> pa.Table:
    """Turns QUESTIONS into GENERATIONS, in the same order. Only prompts that the journal lacks are requested.

    The stored `prompt` is inside the template, but lacks the instruction.
    """
    requests = requests_for(questions, template, generator.max_new_tokens)
    served, saved = ServedModel(notes), saved_replies(generator, requests, journal)
    served.require_same(reply for own in saved.values() for reply in own.values())
    answered: dict[Request, Reply] = {}
    for length, prompts in _by_length(requests).items():
        ask = partial(generator.answer, max_new_tokens=length)
        by_prompt = served.complete(journal, prompts, generator.settings(length), ask, saved=saved[length])
        if all(reply.left_out == TOO_LONG for reply in by_prompt.values()):
            raise _none_fits(questions.filter([own.max_new_tokens == length for own in requests]), length)
        answered |= {Request(prompt, length): reply for prompt, reply in by_prompt.items()}
    replies = [answered[request] for request in requests]
    for reply in replies:
        if reply.left_out:
            notes.leave_out(reply.left_out)
    if n_refused := sum(not reply.is_final for reply in replies):
        notes.details["n_refused"] = n_refused
    kept = in_template(questions, template).filter(pa.array([not reply.left_out for reply in replies], pa.bool_()))
    replies = [reply for reply in replies if not reply.left_out]

    notes.details |= generator.describe()
    # The rows of a data set come from one source, and so have one length.
    lengths = (request.max_new_tokens for request in requests)
    notes.details["max_new_tokens"] = dict(zip(questions["dataset"].to_pylist(), lengths, strict=True))
    notes.details["n_truncated"] = sum(reply.is_truncated for reply in replies)
    notes.details["n_with_reasoning_budget"] = sum(reply.max_reasoning_tokens is not None for reply in replies)
    if not generator.conditions.temperature:
        note_sampling(replies, notes)
    columns = {
        **{name: kept[name] for name in GENERATIONS.names if name in kept.column_names},
        "response": [reply.text for reply in replies],
        "is_truncated": [reply.is_truncated for reply in replies],
        "imported_label": [None] * len(replies),
        "imported_verdict": [None] * len(replies),
    }
    return pa.table(columns, schema=GENERATIONS)


def _by_length(requests: list[Request]) -> dict[int, list[Prompt]]:
    groups = defaultdict(list)
    for prompt, length in requests:
        groups[length].append(prompt)
    return groups


def _none_fits(questions: pa.Table, length: int) -> GlottoscopeError:
    datasets = " or ".join(questions["dataset"].unique().to_pylist())
    places = {
        "at the top of the study" if own is None else "in the source's settings under `questions`"
        for own in questions["max_new_tokens"].unique().to_pylist()
    }
    return GlottoscopeError(
        f"No prompt of {datasets} fits the model's context together with an answer of {length} tokens. "
        f"Lower `max_new_tokens` {' and '.join(sorted(places))}, or use shorter prompts."
    )
