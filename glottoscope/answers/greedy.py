"""Plain greedy decoding of many prompts, with the result of running each alone."""

import logging
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile

import torch
import transformers

from glottoscope.answers import rolling
from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import is_out_of_memory, require_finite
from glottoscope.models.loading import LoadedModel

logger = logging.getLogger(__name__)


def stop_ids(model: LoadedModel) -> set[int]:
    """Every id that the checkpoint calls the end of a text or of a turn."""
    stops: set[int] = set()
    for part in (model.network.generation_config, model.config, model.tokenizer):
        ids = getattr(part, "eos_token_id", None)
        stops.update([ids] if isinstance(ids, int) else ids or ())
    return stops


def continue_greedily(
    model: LoadedModel, sequences: Mapping[int, list[int]], max_new_tokens: int
) -> Iterator[tuple[int, list[int]]]:
    """Yields (key, new ids) as each sequence ends; the ids include the stop id, if it came.

    When memory runs out, the unfinished sequences start again in a batch of half the size.
    """
    pending = dict(sorted(sequences.items(), key=lambda item: -len(item[1])))
    stops, budget = stop_ids(model), _cache_budget(model)
    run = rolling.decode if rolling.can_serve(model) else _generate
    while pending:
        width = len(next(iter(pending.values()))) + max_new_tokens
        rows = max(1, min(budget // width, 128 if model.device.type == "cpu" else 512))
        # Unless all fit in one batch, short prompts wait: without the long ones, their batch can be larger.
        shortest = 0 if len(pending) <= rows else width // 2 - max_new_tokens
        group = {key: ids for key, ids in pending.items() if len(ids) > shortest}
        rows = min(rows, len(group))
        try:
            for key, new_ids in run(model, group, max_new_tokens, stops, rows):
                del pending[key]
                yield key, new_ids
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if rows == 1:
                raise GlottoscopeError(
                    f"Generating: out of memory on one text of {width} tokens. Lower `max_new_tokens`, "
                    "set `dtype: bfloat16`, or use a device with more memory."
                ) from None
            budget = rows // 2 * width
            logger.warning("Generating: out of memory; now at most %d tokens a batch", budget)


def _cache_budget(model: LoadedModel) -> int:
    """How many tokens' keys and values may be held at once."""
    config = model.config
    if model.device.type == "cuda":
        room = torch.cuda.mem_get_info(model.device)[0] * 0.6
    else:
        room = model.network.get_memory_footprint() / 2
    heads = getattr(config, "num_attention_heads", 1)
    head_width = getattr(config, "head_dim", None) or getattr(config, "hidden_size", 4096) // heads
    width = (getattr(config, "num_key_value_heads", None) or heads) * head_width
    token_bytes = 2 * getattr(config, "num_hidden_layers", 32) * width * model.network.dtype.itemsize
    return int(max(room, 1024**3) // token_bytes)


def _generate(
    model: LoadedModel, sequences: Mapping[int, list[int]], max_new_tokens: int, stops: set[int], rows: int
) -> Iterator[tuple[int, list[int]]]:
    """transformers' `generate`, on prompts of equal length: not every architecture ignores padding."""
    # `generate` takes whatever is not set, penalties included, from the checkpoint's own settings.
    model.network.generation_config = transformers.GenerationConfig(
        do_sample=False, eos_token_id=sorted(stops) or None, pad_token_id=model.pad_id
    )
    length = len(next(iter(sequences.values())))
    keys = list(islice(takewhile(lambda key: len(sequences[key]) == length, sequences), rows))
    inputs = torch.tensor([sequences[key] for key in keys], device=model.device)
    outputs = model.network.generate(
        inputs,
        attention_mask=torch.ones_like(inputs),
        max_new_tokens=max_new_tokens,
        logits_processor=[_refuse_nan],
    )
    for key, new_ids in zip(keys, outputs[:, length:].tolist(), strict=True):
        end = next((place for place, id_ in enumerate(new_ids) if id_ in stops), len(new_ids))
        yield key, new_ids[: end + 1]


def _refuse_nan(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    require_finite(scores.amax(dim=-1))
    return scores
