"""Answers from a transformers decoder or encoder-decoder on this machine."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from glottoscope.conditions import MAX_REASONING_TOKENS, PLAIN, Conditions, SteeredPrompt, text_of
from glottoscope.generation.journal import P
from glottoscope.generation.local.agreement import check_rolling
from glottoscope.generation.local.budgets import reply_within_budgets
from glottoscope.generation.local.chat import TEMPLATE_DATE, encode_prompt
from glottoscope.generation.local.sampling import scorer_for
from glottoscope.generation.local.steering import Steerer, Steering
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
        steering: Steering | None = None,
    ) -> None:
        self.steering = steering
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

    def answer(self, prompts: list[P], max_new_tokens: int | None = None) -> Iterator[tuple[P, Reply]]:
        budgets = max_new_tokens or self.max_new_tokens, self.max_reasoning_tokens
        return answer_prompts(
            self._model, prompts, *budgets, self.conditions, self.languages, is_checked=True, steering=self.steering
        )


def check_conditions(checkpoint: Checkpoint, conditions: Conditions) -> None:
    """Raises if the model would not see one of the conditions, or the prompt. It needs only the tokenizer."""
    check_template(load_tokenizer(checkpoint), conditions)


def answer_prompts(
    model: LoadedModel,
    prompts: list[P],
    max_new_tokens: int,
    max_reasoning_tokens: int = MAX_REASONING_TOKENS,
    conditions: Conditions = PLAIN,
    languages: Mapping[str, str] | None = None,
    is_checked: bool = False,
    steering: Steering | None = None,
) -> Iterator[tuple[P, Reply]]:
    """Yields the replies as they finish. A prompt is left out unless it fits with the longest answer.

    With `is_checked`, a few tokens of our own decoding are first compared with those of `generate`, unsteered.
    Each `SteeredPrompt` names its vector in `steering`.
    """
    check_template(model.tokenizer, conditions)
    texts = list(map(text_of, prompts))
    encoded = by_language(
        model.tokenizer,
        len(prompts),
        [languages[text] for text in texts] if languages else None,
        lambda rows: [encode_prompt(model.tokenizer, texts[row], conditions) for row in rows],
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
    steerer = _steerer(model, steering, prompts, sequences)
    with progress("Generating", len(sequences), "prompts") as bar:
        budgets = max_new_tokens, max_reasoning_tokens
        for index, reply in reply_within_budgets(model, sequences, *budgets, scorer, steerer):
            yield prompts[index], reply
            bar.update()


def _steerer(
    model: LoadedModel, steering: Steering | None, prompts: list[P], sequences: Mapping[int, list[int]]
) -> Steerer | None:
    steered = {
        index: (prompt.direction, len(ids) - 1)
        for index, ids in sequences.items()
        if isinstance(prompt := prompts[index], SteeredPrompt)
    }
    if not steered:
        return None
    assert steering and all(name in steering.vectors for name, _ in steered.values()), "a direction has no vector"
    return Steerer(model, steering, steered)
