"""The log-probability of every choice of every question, and whether the gold choice wins."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from glottoscope.models.batching import default_budget
from glottoscope.models.continuations import Continuation, score_continuations
from glottoscope.models.loading import LoadedModel
from glottoscope.notes import Notes
from glottoscope.ranked.schemas import CHOICE_RANKINGS
from glottoscope.ranked.tokens import Question, choice_tokens

QUESTIONS_AT_ONCE = 1024
_GPU_QUESTIONS_AT_ONCE = 4096  # enough to fill several of its batches


def rank_choices(model: LoadedModel, questions: pa.Table, budget: int | None = None) -> Iterator[pa.Table]:
    """Yields `CHOICE_RANKINGS` for rows of `RANKED` that `scorable_questions` keeps, in their order.

    A score is the summed natural log-probability of the tokens that `choice_tokens` gives a choice. Choices with the
    same tokens tie exactly, and a tie for first place is wrong. `budget` is in tokens a batch.
    """
    for part in _in_parts(questions, QUESTIONS_AT_ONCE if model.is_on_cpu else _GPU_QUESTIONS_AT_ONCE):
        tokens = choice_tokens(model, part)
        scores = score_continuations(model, chain.from_iterable(tokens), budget or default_budget(model))
        rows = [_ranked(question, [scores[one] for one in own]) for question, own in zip(part, tokens, strict=True)]
        yield pa.Table.from_pylist(rows, CHOICE_RANKINGS)


def scorable_questions(model: LoadedModel, questions: pa.Table, notes: Notes) -> pa.Table:
    """Returns the questions whose choices can all be scored, and counts the others. It needs no weights."""
    max_tokens, is_kept = model.max_tokens, []
    for part in _in_parts(questions, QUESTIONS_AT_ONCE):
        for choices in choice_tokens(model, part):
            if reason := _why_not(choices, max_tokens):
                notes.leave_out(reason)
            is_kept.append(reason is None)
    return questions.filter(pa.array(is_kept, pa.bool_()))


def _why_not(choices: list[Continuation], max_tokens: int) -> str | None:
    if any(max(len(own.source), len(own.sentence)) > max_tokens for own in choices):
        return "question longer than the model's context"
    return None if all(own.ids for own in choices) else "question with a choice that has no token to score"


def _in_parts(questions: pa.Table, size: int) -> Iterator[list[Question]]:
    return (questions.slice(start, size).to_pylist() for start in range(0, len(questions), size))


def _ranked(question: Question, scores: list[float]) -> dict[str, Any]:
    gold = scores[question["gold_index"]]
    return {**question, "log_probabilities": scores, "is_correct": sum(score >= gold for score in scores) == 1}
