"""Decoding in a rolling batch: a finished row leaves, and the next prompt takes its place.

The model runs its own layers on one unpadded line of tokens: the newest token of each running row, then the
prompts that join. Only attention is ours. It keeps each row's keys and values in a slot of a cache that is
allocated once, and that starts out holding the prompts' common prefix (the chat template).
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import accumulate, takewhile
from typing import Any

import torch
import transformers

from glottoscope.generation.local.sampling import Scorer, greedy_scores
from glottoscope.models.batching import default_budget, require_finite
from glottoscope.models.loading import LoadedModel

# In these, tokens meet only in attention, and its function is told all that it needs. Each is tested.
FAMILIES = {
    "apertus",
    "cohere",
    "cohere2",
    "gemma2",
    "gemma3_text",
    "gpt2",
    "llama",
    "mistral",
    "mixtral",
    "olmo2",
    "qwen2",
    "qwen3",
}
_ATTENTION = "glottoscope_rolling"


def can_serve(model: LoadedModel) -> bool:
    config = model.network.config
    return (
        config.model_type in FAMILIES
        and type(model.network).__module__.startswith("transformers.")
        # LongRoPE chooses its frequencies by the longest text of the batch.
        and "longrope" not in str(getattr(config, "rope_parameters", ""))
        and getattr(config, "is_causal", True)
        and not getattr(config, "use_bidirectional_attention", False)
    )


@dataclass
class _Row:
    key: int
    prompt: list[int]
    unread: list[int]  # the ids for the next forward pass
    cached: int  # how many tokens its slot holds
    new_ids: list[int] = field(default_factory=list)


class _Cache:
    """Holds each layer's keys and values shaped (2, slots, key heads, capacity, head width). Row i uses slot i."""

    def __init__(self, slots: int, capacity: int) -> None:
        self.slots, self.capacity = slots, capacity
        self.layers: dict[int, torch.Tensor] = {}

    def layer(self, index: int, key: torch.Tensor) -> torch.Tensor:
        if index not in self.layers:
            self.layers[index] = key.new_zeros(2, self.slots, key.shape[1], self.capacity, key.shape[3])
        return self.layers[index]

    @torch.inference_mode()
    def copy(self, source: int, targets: slice, length: int) -> None:
        for layer in self.layers.values():
            layer[:, targets, :, :length] = layer[:, source : source + 1, :, :length]


class _Step:
    """Says where the tokens of one forward pass belong. The rows that read a single token come first."""

    def __init__(self, cache: _Cache, rows: list[_Row], device: torch.device) -> None:
        self.cache = cache
        places = [(slot, row.cached + at) for slot, row in enumerate(rows) for at in range(len(row.unread))]
        self.slots, self.positions = torch.tensor(places, device=device).T
        running = next((slot for slot, row in enumerate(rows) if len(row.unread) > 1), len(rows))
        # Each block is one attention call: (its slots, its tokens, the length of its longest text).
        self.blocks = []
        if running:
            self.blocks.append((slice(running), slice(running), max(r.cached for r in rows[:running]) + 1))
        start = running
        for slot, row in enumerate(rows[running:], running):
            count = len(row.unread)
            self.blocks.append((slice(slot, slot + 1), slice(start, start + count), row.cached + count))
            start += count
        self._masks: dict[Any, list[torch.Tensor]] = {}

    def masks(self, window: int | None, query: torch.Tensor, group: int) -> list[torch.Tensor]:
        """Returns what each block adds to its scores, shaped (slots, 1, group × tokens per slot, length)."""
        kind = (window, query.device, query.dtype, group)
        if kind not in self._masks:
            self._masks[kind] = []
            for slots, tokens, length in self.blocks:
                positions = self.positions[tokens].to(query.device).view(slots.stop - (slots.start or 0), 1, -1, 1)
                distance = positions - torch.arange(length, device=query.device)
                is_hidden = (distance < 0) | (distance >= (window or length))
                mask = query.new_zeros(distance.shape).masked_fill_(is_hidden, -torch.inf)
                self._masks[kind].append(mask.repeat(1, 1, group, 1))
        return self._masks[kind]


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    rolling_step: _Step,
    scaling: float,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Attends for transformers' layers, from (1, heads, tokens, width) to (1, tokens, heads, width)."""
    step, heads, key_heads, width = rolling_step, query.shape[1], key.shape[1], query.shape[3]
    group = heads // key_heads
    keys, values = step.cache.layer(module.layer_idx, key)
    places = (step.slots.to(key.device), slice(None), step.positions.to(key.device))
    keys[places], values[places] = key[0].transpose(0, 1), value[0].transpose(0, 1)
    outputs = []
    for (slots, tokens, length), mask in zip(step.blocks, step.masks(sliding_window, query, group), strict=True):
        # The query heads that share a key head count as further queries, so keys are never repeated.
        count = len(mask)
        q = query[0, :, tokens].unflatten(1, (count, -1)).transpose(0, 1).reshape(count, key_heads, -1, width)
        k, v = keys[slots, :, :length], values[slots, :, :length]
        if softcap is None:
            mixed = torch.nn.functional.scaled_dot_product_attention(q, k, v, mask, scale=scaling)
        else:
            scores = torch.tanh(q @ k.mT * scaling / softcap) * softcap + mask
            mixed = scores.softmax(-1, dtype=torch.float32).to(v.dtype) @ v
        outputs.append(mixed.reshape(count, heads, -1, width).transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs)[None], None


transformers.AttentionInterface.register(_ATTENTION, _attend)


@torch.inference_mode()
def _next_ids(model: LoadedModel, cache: _Cache, rows: list[_Row], scorer: Scorer) -> list[int]:
    step = _Step(cache, rows, model.device)
    logits = model.network(
        input_ids=torch.tensor([[id_ for row in rows for id_ in row.unread]], device=model.device),
        position_ids=step.positions[None],
        # A list, since accelerate would move a tensor to the first device, and the head indexes on the last.
        logits_to_keep=[end - 1 for end in accumulate(len(row.unread) for row in rows)],
        use_cache=False,
        rolling_step=step,
    ).logits[0]
    require_finite(logits.amax(dim=-1))
    return scorer(logits, (row.prompt + row.new_ids for row in rows)).max(dim=-1).indices.tolist()


@contextmanager
def _own_attention(network: Any) -> Iterator[None]:
    usual = network.config._attn_implementation
    network.set_attn_implementation(_ATTENTION)
    try:
        yield
    finally:
        network.set_attn_implementation(usual)


def decode(
    model: LoadedModel,
    sequences: Mapping[int, list[int]],
    max_new_tokens: int,
    stops: set[int],
    slots: int,
    scorer: Scorer,
    should_pause: Callable[[], bool] = lambda: False,
) -> Iterator[tuple[int, list[int]]]:
    """Yields (key, new ids) as each sequence ends, running at most `slots` at a time.

    Once `should_pause` holds, no sequence takes the place of a finished one, and those that wait are left undone.
    """
    with _own_attention(model.network):
        cache = _Cache(slots, max(map(len, sequences.values())) + max_new_tokens)
        # Each prompt keeps at least its last token, whose logits choose the first new one.
        columns = zip(*(ids[:-1] for ids in sequences.values()), strict=False)
        prefix = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
        if prefix:
            _next_ids(model, cache, [_Row(-1, prefix, prefix, 0)], greedy_scores)
            cache.copy(0, slice(1, None), len(prefix))
        waiting = deque(_Row(key, ids, ids[len(prefix) :], len(prefix)) for key, ids in sequences.items())
        rows: list[_Row] = []
        while rows or waiting:
            if waiting and len(sequences) - len(waiting) >= slots and should_pause():
                waiting.clear()
                if not rows:
                    return
            room = min(default_budget(model), slots * cache.capacity // 4)
            while waiting and len(rows) < slots and room > 0:
                rows.append(waiting.popleft())
                room -= len(rows[-1].unread)
            for row, id_ in zip(rows, _next_ids(model, cache, rows, scorer), strict=True):
                row.cached += len(row.unread)
                row.unread = [id_]
                row.new_ids.append(id_)
            for slot, row in reversed(list(enumerate(rows))):
                if row.new_ids[-1] in stops or len(row.new_ids) == max_new_tokens:
                    yield row.key, row.new_ids
                    last = rows.pop()
                    if last is not row:
                        rows[slot] = last
                        cache.copy(len(rows), slice(slot, slot + 1), last.cached)
