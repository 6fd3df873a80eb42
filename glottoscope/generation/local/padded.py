"""Decoding by transformers' `generate`, in padded batches, for the families that the rolling batch does not serve."""

import sys
from collections.abc import Iterator, Mapping
from itertools import islice

import torch
import transformers

from glottoscope.generation.local.sampling import Scorer
from glottoscope.models.batching import pad_right, require_finite
from glottoscope.models.loading import LoadedModel

# How a decoder starts is part of an encoder-decoder, and no choice of decoding.
_DECODER_STARTS = ("decoder_start_token_id", "bos_token_id", "forced_bos_token_id")


def padding_reach(model: LoadedModel) -> int:
    """Returns the longest text, answer included, that can share a batch with shorter ones and not change them."""
    rope = getattr(model.config, "rope_parameters", None) or {}
    if "longrope" in str(rope):  # it chooses its frequencies by the longest text of the batch
        return rope.get("original_max_position_embeddings", 0)
    # Llama 4 scales its attention from this position on, and counts the padding too.
    return getattr(model.config, "floor_scale", sys.maxsize) - 1


def decode(
    model: LoadedModel,
    sequences: Mapping[int, list[int]],
    max_new_tokens: int,
    stops: set[int],
    rows: int,
    scorer: Scorer,
) -> Iterator[tuple[int, list[int]]]:
    """Yields (key, new ids) for the first `rows` sequences."""
    keys = list(islice(sequences, rows))
    prompts = [sequences[key] for key in keys]
    if model.is_encoder_decoder:
        inputs, start = pad_right(model, prompts), 1
    else:
        inputs = {name: value.flip(1) for name, value in pad_right(model, [ids[::-1] for ids in prompts]).items()}
        start = inputs["input_ids"].shape[1]

    def score(ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        require_finite(logits.amax(dim=-1))
        return scorer(logits, (prompt + own[start:].tolist() for prompt, own in zip(prompts, ids, strict=True)))

    usual = model.network.generation_config
    starts = {name: getattr(usual, name, None) for name in _DECODER_STARTS if model.is_encoder_decoder}
    # `generate` takes whatever is not set, penalties included, from the checkpoint's own settings.
    model.network.generation_config = transformers.GenerationConfig(
        do_sample=False, eos_token_id=sorted(stops) or None, pad_token_id=model.pad_id, **starts
    )
    try:
        outputs = model.network.generate(**inputs, max_new_tokens=max_new_tokens, logits_processor=[score])
    finally:
        model.network.generation_config = usual
    for key, new_ids in zip(keys, outputs[:, start:].tolist(), strict=True):
        end = next((place for place, id_ in enumerate(new_ids) if id_ in stops), len(new_ids))
        yield key, new_ids[: end + 1]
