"""Decoding in a rolling batch: a finished row leaves, and the next prompt takes its place.

The model runs its own layers on one unpadded line of tokens: the newest token of each running row, then the
prompts that join. Only attention is ours. It keeps each row's keys and values in a slot of a cache that is
allocated once, and that starts out holding the prompts' common prefix (the chat template).
"""

import functools
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import accumulate, compress, takewhile
from typing import Any

import torch
import transformers

from glottoscope.generation.local.sampling import Scorer, greedy_scores
from glottoscope.generation.local.steering import Steerer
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
    def copy(self, sources: list[int], targets: list[int], length: int) -> None:
        """Copies the first tokens of each source slot to its target, or those of a single one to all targets."""
        on = functools.cache(lambda device: [torch.tensor(own, device=device) for own in (sources, targets)])
        for layer in self.layers.values():
            taken, given = on(layer.device)
            layer[:, given, :, :length] = layer[:, taken, :, :length]


class _Step:
    """Says where the tokens of one forward pass belong.

    Neighbouring rows that read about as many tokens form a block, which is one attention call. The running rows read
    one each, and prompts join in order of length, so there are few blocks. Within a block, a shorter row's queries
    are padded with its last one.
    """

    def __init__(self, cache: _Cache, rows: list[_Row], device: torch.device) -> None:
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


def _steered(model: LoadedModel, rows: list[_Row], steerer: Steerer) -> AbstractContextManager[None]:
    own = [steerer.row(row.key, row.cached + at) for row in rows for at in range(len(row.unread))]
    line = torch.tensor([own], device=model.device)
    return steerer.adding(lambda _: line)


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
    steerer: Steerer | None = None,
    should_pause: Callable[[], bool] = lambda: False,
) -> Iterator[tuple[int, list[int]]]:
    """Yields (key, new ids) as each sequence ends, running at most `slots` at a time.

    Once `should_pause` holds, no sequence takes the place of a finished one, and those that wait are left undone.
    """
    with _own_attention(model.network):
        cache = _Cache(slots, max(map(len, sequences.values())) + max_new_tokens)
        # Each prompt keeps at least its last token, whose logits choose the first new one, and all that is steered.
        starts = steerer.starts if steerer else {}
        columns = zip(*(ids[: starts.get(key, -1)] for key, ids in sequences.items()), strict=False)
        prefix = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
        if prefix:
            _next_ids(model, cache, [_Row(-1, prefix, prefix, 0)], greedy_scores)
            cache.copy([0], list(range(slots)), len(prefix))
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
            with _steered(model, rows, steerer) if steerer else nullcontext():
                next_ids = _next_ids(model, cache, rows, scorer)
            for row, id_ in zip(rows, next_ids, strict=True):
                row.cached += len(row.unread)
                row.unread = [id_]
                row.new_ids.append(id_)
            is_done = [row.new_ids[-1] in stops or len(row.new_ids) == max_new_tokens for row in rows]
            yield from ((row.key, row.new_ids) for row in compress(rows, is_done))
            rows = _without_done(rows, is_done, cache)


def _without_done(rows: list[_Row], is_done: list[bool], cache: _Cache) -> list[_Row]:
    """Returns the rows that go on. The last of them move into the slots of those that are done."""
    left = rows[: is_done.count(False)]
    targets = [slot for slot in range(len(left)) if is_done[slot]]
    sources = [slot for slot in range(len(left), len(rows)) if not is_done[slot]]
    for source, target in zip(sources, targets, strict=True):
        left[target] = rows[source]
    if sources:
        cache.copy(sources, targets, max(rows[slot].cached for slot in sources))
    return left
