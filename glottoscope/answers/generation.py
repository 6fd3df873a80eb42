"""A model's answers to a table of questions (genus paper, section 3)."""

from collections.abc import Iterator
from typing import Any, Protocol

import pyarrow as pa

from glottoscope.answers.conditions import Conditions
from glottoscope.answers.journal import Journal
from glottoscope.answers.replies import TOO_LONG, Reply, note_sampling
from glottoscope.answers.schemas import GENERATIONS
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes


class Generator(Protocol):
    max_reasoning_tokens: int
    conditions: Conditions

    def settings(self) -> dict[str, Any]:
        """What else can change an answer, beside the model and the prompt. Loads and connects nothing."""

    def describe(self) -> dict[str, Any]:
        """Details for provenance. Loads and connects nothing."""

    def answer(self, prompts: list[str]) -> Iterator[tuple[str, Reply]]:
        """Each prompt with its reply, as soon as it is ready. The prompt is the last user message."""


def generate(generator: Generator, questions: pa.Table, journal: Journal, notes: Notes) -> pa.Table:
    """QUESTIONS to GENERATIONS, in the same order. Only prompts that the journal lacks are requested."""
    prompts = questions["prompt"].to_pylist()
    by_prompt = journal.complete(prompts, generator.settings(), generator.answer, generator.max_reasoning_tokens)
    replies = [by_prompt[prompt] for prompt in prompts]
    if replies and all(reply.left_out == TOO_LONG for reply in replies):
        raise GlottoscopeError(
            "No prompt fits the model's context together with its answer. "
            "Lower `max_new_tokens`, or use shorter prompts."
        )
    for reply in replies:
        if reply.left_out:
            notes.leave_out(reply.left_out)
    if n_refused := sum(not reply.is_final for reply in replies):
        notes.details["n_refused"] = n_refused
    kept = questions.filter(pa.array([not reply.left_out for reply in replies], pa.bool_()))
    replies = [reply for reply in replies if not reply.left_out]

    notes.details |= generator.describe()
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
