"""The rolling batch's attention, over a cache in which each row has a slot."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch


@dataclass
class Row:
    key: int
    prompt: list[int]
    unread: list[int]  # the ids for the next forward pass
    cached: int  # how many tokens its slot holds
    new_ids: list[int] = field(default_factory=list)


class Cache:
    """Holds each layer's keys and values shaped (2, slots, key heads, capacity, head width). Row i uses slot i."""

    def __init__(self, slots: int, capacity: int) -> None:
        self.slots, self.capacity = slots, capacity
        self.layers: dict[int, torch.Tensor] = {}

    def layer(self, index: int, key: torch.Tensor) -> torch.Tensor:
        if index not in self.layers:
            self.layers[index] = key.new_zeros(2, self.slots, key.shape[1], self.capacity, key.shape[3])
        return self.layers[index]

    @torch.inference_mode()
    def copy(self, sources: list[int], targets: list[int], length: int) -> None:
        """Copies the first tokens of each source slot to its target, or those of a single one to all targets."""
        on = functools.cache(lambda device: [torch.tensor(own, device=device) for own in (sources, targets)])
        for layer in self.layers.values():
            taken, given = on(layer.device)
            layer[:, given, :, :length] = layer[:, taken, :, :length]


class Step:
    """Says where the tokens of one forward pass belong.

    Neighbouring rows that read about as many tokens form a block, which is one attention call. The running rows read
    one each, and prompts join in order of length, so there are few blocks. Within a block, a shorter row's queries
    are padded with its last one.
    """

    def __init__(self, cache: Cache, rows: list[Row], device: torch.device) -> None:
        self.cache = cache
        places = [(slot, row.cached + at) for slot, row in enumerate(rows) for at in range(len(row.unread))]
        self.slots, self.positions = torch.tensor(places, device=device).T
        self.blocks = []  # (its slots, its queries, the length of its longest text)
        queries: list[int] = []  # the token of each query
        kept: list[int] = []  # the query of each token
        for slots in _similar_runs([len(row.unread) for row in rows]):
            start, most = len(queries), max(len(row.unread) for row in rows[slots])
            for row in rows[slots]:
                first, count = len(kept), len(row.unread)
                kept += range(len(queries), len(queries) + count)
                queries += [*range(first, first + count), *[first + count - 1] * (most - count)]
            length = max(row.cached + len(row.unread) for row in rows[slots])
            self.blocks.append((slots, slice(start, len(queries)), length))
        self.is_padded = len(queries) > len(kept)
        self.queries, self.kept = torch.tensor(queries + kept, device=device).split([len(queries), len(kept)])
        self._masks: dict[Any, list[torch.Tensor]] = {}

    def masks(self, window: int | None, query: torch.Tensor, group: int) -> list[torch.Tensor]:
        """Returns what each block adds to its scores, shaped (slots, 1, group × tokens per slot, length)."""
        kind = (window, query.device, query.dtype, group)
        if kind not in self._masks:
            self._masks[kind] = []
            for slots, queries, length in self.blocks:
                positions = self.positions[self.queries[queries]].to(query.device)
                positions = positions.view(slots.stop - slots.start, 1, -1, 1)
                distance = positions - torch.arange(length, device=query.device)
                is_hidden = (distance < 0) | (distance >= (window or length))
                mask = query.new_zeros(distance.shape).masked_fill_(is_hidden, -torch.inf)
                self._masks[kind].append(mask.repeat(1, 1, group, 1))
        return self._masks[kind]


def _similar_runs(counts: list[int]) -> Iterator[slice]:
    """Cuts a list into runs in which the least number is at least three quarters of the greatest."""
    start, least, most = 0, counts[0], counts[0]
    for at, count in enumerate(counts):
        least, most = min(least, count), max(most, count)
        if 4 * least < 3 * most:
            yield slice(start, at)
            start, least, most = at, count, count
    yield slice(start, len(counts))


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    rolling_step: Step,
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
    if step.is_padded:
        query = query.index_select(2, step.queries.to(query.device))
    outputs = []
    for (slots, queries, length), mask in zip(step.blocks, step.masks(sliding_window, query, group), strict=True):
        # The query heads that share a key head count as further queries, so keys are never repeated.
        count = len(mask)
        q = query[0, :, queries].unflatten(1, (count, -1)).transpose(0, 1).reshape(count, key_heads, -1, width)
        k, v = keys[slots, :, :length], values[slots, :, :length]
        if softcap is None:
            mixed = torch.nn.functional.scaled_dot_product_attention(q, k, v, mask, scale=scaling)
        else:
            scores = torch.tanh(q @ k.mT * scaling / softcap) * softcap + mask
            mixed = scores.softmax(-1, dtype=torch.float32).to(v.dtype) @ v
        outputs.append(mixed.reshape(count, heads, -1, width).transpose(1, 2).flatten(0, 1))
    output = torch.cat(outputs)
    return (output.index_select(0, step.kept.to(output.device)) if step.is_padded else output)[None], None
