"""A local model's choice between Yes and No, read from its logits."""

from collections.abc import Iterator
from inspect import signature
from typing import Any

import torch

from glottoscope.conditions import Conditions
from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local.chat import encode_prompt
from glottoscope.generation.replies import TOO_LONG, Reply
from glottoscope.models.batching import default_budget, pad_right, require_finite, run_batches
from glottoscope.models.loading import LoadedModel

_WITHOUT_REASONING = Conditions(options={"enable_thinking": False})


def answer_yes_or_no(model: LoadedModel, prompts: list[str]) -> Iterator[tuple[str, Reply]]:
    """Replies such as "Yes (0.931)": the likelier word, and its share of the two words' probability."""
    yes, no = _first_tokens(model.tokenizer)
    fitting: list[str] = []
    lengths: list[int] = []

    def encode(prompt: str) -> list[int]:
        return encode_prompt(model.tokenizer, prompt, _WITHOUT_REASONING)

    def forward(batch: list[int]) -> list[float]:
        logits = _next_logits(model, [encode(fitting[index]) for index in batch])
        return require_finite(logits[:, yes].logsumexp(1) - logits[:, no].logsumexp(1)).sigmoid().tolist()

    for prompt in prompts:
        length = len(encode(prompt))
        if length > model.max_tokens:
            yield prompt, Reply(left_out=TOO_LONG)
        else:
            fitting.append(prompt)
            lengths.append(length)
    for batch, shares in run_batches(lengths, forward, default_budget(model), "Judging"):
        for index, share in zip(batch, shares, strict=True):
            yield fitting[index], Reply(f"Yes ({share:.3f})" if share > 0.5 else f"No ({1 - share:.3f})")


def _first_tokens(tokenizer: Any) -> tuple[list[int], list[int]]:
    """Returns the tokens that start each word in any usual spelling, but not those that start both (a space)."""
    yes, no = (
        {
            tokenizer.encode(space + spelling, add_special_tokens=False)[0]
            for spelling in (word, word.lower(), word.upper())
            for space in ("", " ")
        }
        for word in ("Yes", "No")
    )
    if not yes - no or not no - yes:
        raise GlottoscopeError(f"{tokenizer.name_or_path} cannot write Yes and No. Choose another judge.")
    return sorted(yes - no), sorted(no - yes)


def _next_logits(model: LoadedModel, sequences: list[list[int]]) -> torch.Tensor:
    """Float32 logits after each sequence, shaped (sequences, vocabulary)."""
    last = torch.tensor([len(ids) - 1 for ids in sequences])
    options = {}
    if "logits_to_keep" in signature(model.network.forward).parameters:
        kept, last = last.unique(return_inverse=True)
        # A list, since accelerate would move a tensor to the first device, and the head indexes on the last.
        options["logits_to_keep"] = kept.tolist()
    logits = model.network(**pad_right(model, sequences), use_cache=False, **options).logits
    return logits[torch.arange(len(sequences)), last].float()
