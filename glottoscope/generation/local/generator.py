"""Answers from a transformers decoder or encoder-decoder on this machine."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from glottoscope.conditions import MAX_REASONING_TOKENS, PLAIN, Conditions
from glottoscope.generation.local.agreement import check_rolling
from glottoscope.generation.local.budgets import reply_within_budgets
from glottoscope.generation.local.chat import TEMPLATE_DATE, encode_prompt
from glottoscope.generation.local.sampling import scorer_for
from glottoscope.generation.local.template_checks import check_template
from glottoscope.generation.replies import TOO_LONG, Reply
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, actual_dtype, best_device, load_model, load_tokenizer
from glottoscope.models.source_languages import by_language
from glottoscope.progress import progress


class LocalGenerator:
    def __init__(
        self,
        checkpoint: Checkpoint,
        max_new_tokens: int,
        max_reasoning_tokens: int = MAX_REASONING_TOKENS,
        conditions: Conditions = PLAIN,
        languages: Mapping[str, str] | None = None,  # of each prompt; only a translation model needs them
    ) -> None:
        self.languages = languages
        self.conditions = conditions
        self.checkpoint = checkpoint
        self.max_reasoning_tokens = max_reasoning_tokens
        self.max_new_tokens = max_new_tokens

    @cached_property
    def _model(self) -> LoadedModel:
        return load_model(self.checkpoint, "causal")

    def settings(self, max_new_tokens: int | None = None) -> dict[str, Any]:
        return {
            "max_new_tokens": max_new_tokens or self.max_new_tokens,
            "dtype": actual_dtype(self.checkpoint.dtype),
            "template_date": TEMPLATE_DATE.date().isoformat(),
        } | self.conditions.settings()

    def describe(self) -> dict[str, Any]:
        return {"device": best_device(), "dtype": actual_dtype(self.checkpoint.dtype)}

    def answer(self, prompts: list[str], max_new_tokens: int | None = None) -> Iterator[tuple[str, Reply]]:
        budgets = max_new_tokens or self.max_new_tokens, self.max_reasoning_tokens
        return answer_prompts(self._model, prompts, *budgets, self.conditions, self.languages, is_checked=True)


def check_conditions(checkpoint: Checkpoint, conditions: Conditions) -> None:
    """Raises if the model would not see one of the conditions, or the prompt. It needs only the tokenizer."""
    check_template(load_tokenizer(checkpoint), conditions)


def answer_prompts(
    model: LoadedModel,
    prompts: list[str],
    max_new_tokens: int,
    max_reasoning_tokens: int = MAX_REASONING_TOKENS,
    conditions: Conditions = PLAIN,
    languages: Mapping[str, str] | None = None,
    is_checked: bool = False,
) -> Iterator[tuple[str, Reply]]:
    """Yields the replies as they finish. A prompt is left out unless it fits with the longest answer.

    With `is_checked`, a few tokens of our own decoding are first compared with those of `generate`.
    """
    check_template(model.tokenizer, conditions)
    encoded = by_language(
        model.tokenizer,
        len(prompts),
        [languages[prompt] for prompt in prompts] if languages else None,
        lambda rows: [encode_prompt(model.tokenizer, prompts[row], conditions) for row in rows],
    )
    sequences = {}
    for index, (prompt, ids) in enumerate(zip(prompts, encoded, strict=True)):
        # An encoder-decoder's prompt and answer each have the context to themselves.
        needed = max(len(ids), max_new_tokens) if model.is_encoder_decoder else len(ids) + max_new_tokens
        if not ids:
            yield prompt, Reply(left_out="prompt has no tokens")
        elif needed > model.max_tokens:
            yield prompt, Reply(left_out=TOO_LONG)
        else:
            sequences[index] = ids
    if is_checked:
        check_rolling(model, sequences.values())
    scorer = scorer_for(conditions.temperature, conditions.seed or 0)
    with progress("Generating", len(sequences), "prompts") as bar:
        for index, reply in reply_within_budgets(model, sequences, max_new_tokens, max_reasoning_tokens, scorer):
            yield prompts[index], reply
            bar.update()
