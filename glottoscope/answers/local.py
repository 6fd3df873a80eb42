"""Answers from a transformers decoder on this machine."""

from collections.abc import Iterator
from typing import Any

from glottoscope.answers.chat import TEMPLATE_DATE, decode_response, encode_prompt
from glottoscope.answers.greedy import continue_greedily, stop_ids
from glottoscope.answers.replies import TOO_LONG, Reply
from glottoscope.models.loading import LoadedModel, actual_dtype, best_device, load_model
from glottoscope.models.source import ModelSource
from glottoscope.progress import progress


class LocalGenerator:
    def __init__(self, source: ModelSource, max_new_tokens: int) -> None:
        self.source = source
        self.max_new_tokens = max_new_tokens

    def settings(self) -> dict[str, Any]:
        return {
            "max_new_tokens": self.max_new_tokens,
            "dtype": actual_dtype(self.source.dtype),
            "template_date": TEMPLATE_DATE.date().isoformat(),
        }

    def describe(self) -> dict[str, Any]:
        return {"device": best_device(), "dtype": actual_dtype(self.source.dtype)}

    def answer(self, prompts: list[str]) -> Iterator[tuple[str, Reply]]:
        return answer_prompts(load_model(self.source, "causal"), prompts, self.max_new_tokens)


def answer_prompts(model: LoadedModel, prompts: list[str], max_new_tokens: int) -> Iterator[tuple[str, Reply]]:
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
    stops = stop_ids(model)
    with progress("Generating", len(sequences), "prompts") as bar:
        for index, new_ids in continue_greedily(model, sequences, max_new_tokens):
            is_truncated = new_ids[-1] not in stops
            text = decode_response(model.tokenizer, sequences[index], new_ids if is_truncated else new_ids[:-1])
            yield prompts[index], Reply(text, is_truncated)
            bar.update()
