"""Answers from a transformers decoder on this machine."""

from collections.abc import Iterator
from typing import Any

from glottoscope.answers.budgets import reply_within_budgets
from glottoscope.answers.chat import TEMPLATE_DATE, encode_prompt
from glottoscope.answers.conditions import PLAIN, Conditions
from glottoscope.answers.replies import MAX_REASONING_TOKENS, TOO_LONG, Reply
from glottoscope.models.checkpoint import Checkpoint
from glottoscope.models.loading import LoadedModel, actual_dtype, best_device, load_model
from glottoscope.progress import progress


class LocalGenerator:
    def __init__(
        self,
        checkpoint: Checkpoint,
        max_new_tokens: int,
        max_reasoning_tokens: int = MAX_REASONING_TOKENS,
        conditions: Conditions = PLAIN,
    ) -> None:
        self.conditions = conditions
        self.checkpoint = checkpoint
        self.max_reasoning_tokens = max_reasoning_tokens
        self.max_new_tokens = max_new_tokens

    def settings(self) -> dict[str, Any]:
        return {
            "max_new_tokens": self.max_new_tokens,
            "dtype": actual_dtype(self.checkpoint.dtype),
            "template_date": TEMPLATE_DATE.date().isoformat(),
        } | self.conditions.settings()

    def describe(self) -> dict[str, Any]:
        return {"device": best_device(), "dtype": actual_dtype(self.checkpoint.dtype)}

    def answer(self, prompts: list[str]) -> Iterator[tuple[str, Reply]]:
        return answer_prompts(
            load_model(self.checkpoint, "causal"), prompts, self.max_new_tokens, self.max_reasoning_tokens
        )


def answer_prompts(
    model: LoadedModel, prompts: list[str], max_new_tokens: int, max_reasoning_tokens: int = MAX_REASONING_TOKENS
) -> Iterator[tuple[str, Reply]]:
    """Greedy replies as they finish. A prompt is left out unless it fits with the longest answer."""
    sequences = {}
    for index, prompt in enumerate(prompts):
        ids = encode_prompt(model.tokenizer, prompt)
        if not ids:
            yield prompt, Reply(left_out="prompt has no tokens")
        elif len(ids) + max_new_tokens > model.max_tokens:
            yield prompt, Reply(left_out=TOO_LONG)
        else:
            sequences[index] = ids
    with progress("Generating", len(sequences), "prompts") as bar:
        for index, reply in reply_within_budgets(model, sequences, max_new_tokens, max_reasoning_tokens):
            yield prompts[index], reply
            bar.update()
