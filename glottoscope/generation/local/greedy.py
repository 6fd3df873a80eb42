"""Decoding of many prompts, each step taking the best score, with the result of running each alone."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

import torch

from glottoscope.errors import GlottoscopeError
from glottoscope.generation.local import padded, rolling
from glottoscope.generation.local.agreement import ignores_padding
from glottoscope.generation.local.sampling import Scorer, greedy_scores
from glottoscope.generation.local.steering import Steerer
from glottoscope.models.gpus import is_out_of_memory
from glottoscope.models.loading import LoadedModel

logger = logging.getLogger(__name__)


def stop_ids(model: LoadedModel) -> set[int]:
    """Returns every id that the checkpoint calls the end of a text or of a turn."""
    stops: set[int] = set()
    for part in (model.network.generation_config, model.config, model.tokenizer):
        ids = getattr(part, "eos_token_id", None)
        stops.update([ids] if isinstance(ids, int) else ids or ())
    return stops


class CacheRoom:
    """Says how many sequences fit in one batch. It shrinks for good when memory runs out."""

    def __init__(self, model: LoadedModel) -> None:
        self.tokens = _cache_budget(model)
        self._most_rows = 128 if model.is_on_cpu else 512

    def rows(self, width: int) -> int:
        return max(1, min(self.tokens // width, self._most_rows))


def continue_greedily(
    model: LoadedModel,
    sequences: Mapping[int, list[int]],
    max_new_tokens: int,
    scorer: Scorer = greedy_scores,
    room: CacheRoom | None = None,
    should_pause: Callable[[], bool] = lambda: False,
    steerer: Steerer | None = None,
) -> Iterator[tuple[int, list[int]]]:
    """Yields (key, new ids) as each sequence ends; the ids include the stop id, if it came.

    When memory runs out, the unfinished sequences start again in a batch of half the size. Once `should_pause`
    holds, the running batch is finished, and the other sequences are left undone.
    """
    pending = dict(sorted(sequences.items(), key=lambda item: -len(item[1])))
    stops, room = stop_ids(model), room or CacheRoom(model)
    is_rolling = rolling.can_serve(model)
    run = partial(rolling.decode, should_pause=should_pause) if is_rolling else padded.decode
    can_pad = cache(lambda: ignores_padding(model, next(iter(pending.values()))))
    while pending and not (len(pending) < len(sequences) and should_pause()):
        width = len(next(iter(pending.values()))) + max_new_tokens
        rows = room.rows(width)
        # Unless all fit in one batch, short prompts wait: without the long ones, their batch can be larger.
        shortest = 0 if len(pending) <= rows else width // 2 - max_new_tokens
        group = {key: ids for key, ids in pending.items() if len(ids) > shortest}
        rows = min(rows, len(group))
        try:
            alike = {key: ids for key, ids in group.items() if len(ids) + max_new_tokens == width}
            if not is_rolling and len(alike) < rows and (width > padded.padding_reach(model) or not can_pad()):
                group, rows = alike, len(alike)
            for key, new_ids in run(model, group, max_new_tokens, stops, rows, scorer, steerer):
                del pending[key]
                yield key, new_ids
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if rows == 1:
                raise GlottoscopeError(
                    f"Generating: out of memory on one text of {width} tokens. Lower `max_new_tokens` (the source's "
                    "under `questions` if it has one, or else the study's) or `max_reasoning_tokens`, "
                    "set `dtype: bfloat16`, or use a device with more memory."
                ) from None
            room.tokens = rows // 2 * width
            logger.warning("Generating: out of memory; now at most %d tokens a batch", room.tokens)


def _cache_budget(model: LoadedModel) -> int:
    """Returns how many tokens' keys and values may be held at once."""
    config = model.config
    if model.device.type == "cuda":
        room = 0.6 * min(_free_bytes(device) / share for device, share in _shares_of_layers(model).items())
    else:
        room = model.network.get_memory_footprint() / 2
    heads = getattr(config, "num_attention_heads", 1)
    head_width = getattr(config, "head_dim", None) or getattr(config, "hidden_size", 4096) // heads
    width = (getattr(config, "num_key_value_heads", None) or heads) * head_width
    token_bytes = 2 * getattr(config, "num_hidden_layers", 32) * width * model.network.dtype.itemsize
    return int(max(room, 1024**3) // token_bytes)


def _free_bytes(device: torch.device) -> int:
    # What torch has kept from an earlier batch is free for the next, though the driver counts it as used.
    kept = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + kept


def _shares_of_layers(model: LoadedModel) -> dict[torch.device, float]:
    """Returns each GPU's share of the layers' weights, and so of the cache. An offloaded layer runs on the first."""
    stacks = (module for module in model.network.modules() if isinstance(module, torch.nn.ModuleList))
    sizes: Counter[torch.device] = Counter()
    for weight in {weight for stack in stacks for weight in stack.parameters()}:
        sizes[weight.device if weight.device.type == "cuda" else model.device] += weight.numel()
    return {device: size / sizes.total() for device, size in sizes.items()} or {model.device: 1}
