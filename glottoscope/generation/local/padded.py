"""Decoding by transformers' `generate`, in padded batches, for the families that the rolling batch does not serve."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

import torch
import transformers

from glottoscope.generation.local.sampling import Scorer
from glottoscope.generation.local.steering import Steerer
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
    steerer: Steerer | None = None,
) -> Iterator[tuple[int, list[int]]]:
    """Yields (key, new ids) for the first `rows` sequences."""
    keys = list(islice(sequences, rows))
    prompts = [sequences[key] for key in keys]
    if model.is_encoder_decoder:
        inputs, start = pad_right(model, prompts), 1
    else:
        inputs = {name: value.flip(1) for name, value in pad_right(model, [ids[::-1] for ids in prompts]).items()}
        start = inputs["input_ids"].shape[1]

    def texts(ids: torch.Tensor) -> Iterator[list[int]]:
        """Yields each row's ids so far. They leave the device at once, and only if the scorer reads them."""
        for prompt, new_ids in zip(prompts, ids[:, start:].tolist(), strict=True):
            yield prompt + new_ids

    def score(ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
        require_finite(logits.amax(dim=-1))
        return scorer(logits, texts(ids))

    usual = model.network.generation_config
    starts = {name: getattr(usual, name, None) for name in _DECODER_STARTS if model.is_encoder_decoder}
    # `generate` takes whatever is not set, penalties included, from the checkpoint's own settings.
    model.network.generation_config = transformers.GenerationConfig(
        do_sample=False, eos_token_id=sorted(stops) or None, pad_token_id=model.pad_id, **starts
    )
    try:
        with _steered(model, dict(zip(keys, prompts, strict=True)), steerer) if steerer else nullcontext():
            outputs = model.network.generate(**inputs, max_new_tokens=max_new_tokens, logits_processor=[score])
    finally:
        model.network.generation_config = usual
    for key, new_ids in zip(keys, outputs[:, start:].tolist(), strict=True):
        end = next((place for place, id_ in enumerate(new_ids) if id_ in stops), len(new_ids))
        yield key, new_ids[: end + 1]


def _steered(model: LoadedModel, batch: dict[int, list[int]], steerer: Steerer) -> AbstractContextManager[None]:
    """Steers a decoder's batch, which is padded on the left."""
    width = max(map(len, batch.values()))
    # Each text's row of the table, and the first column that gets it.
    own = [(steerer.row(key, len(ids)), width - len(ids) + steerer.starts.get(key, 0)) for key, ids in batch.items()]
    rows, firsts = torch.tensor(own, device=model.device).T[..., None]

    def rows_of_pass(length: int) -> torch.Tensor:
        # A pass reads the texts from their start, or with a cache only what comes after the prompts.
        columns = torch.arange(length, device=rows.device) + (width if length < width else 0)
        return rows * (columns >= firsts)

    return steerer.adding(rows_of_pass)
