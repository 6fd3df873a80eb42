"""Decoding in a rolling batch: a finished row leaves, and the next prompt takes its place.

The model runs its own layers on one unpadded line of tokens: the newest token of each running row, then the
prompts that join. Only attention is ours. It keeps each row's keys and values in a slot of a cache that is
allocated once, and that starts out holding the prompts' common prefix (the chat template).
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import accumulate, compress, takewhile
from typing import Any

import torch
import transformers

from glottoscope.generation.local.sampling import Scorer, greedy_scores
from glottoscope.generation.local.slots import Cache, Row, Step, attend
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
transformers.AttentionInterface.register(_ATTENTION, attend)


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


@torch.inference_mode()
def _next_ids(model: LoadedModel, cache: Cache, rows: list[Row], scorer: Scorer) -> list[int]:
    step = Step(cache, rows, model.device)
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


def _steered(model: LoadedModel, rows: list[Row], steerer: Steerer) -> AbstractContextManager[None]:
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
    model.require_embedding(max(map(max, sequences.values())))
    with _own_attention(model.network):
        cache = Cache(slots, max(map(len, sequences.values())) + max_new_tokens)
        # Each prompt keeps at least its last token, whose logits choose the first new one, and all that is steered.
        starts = steerer.starts if steerer else {}
        columns = zip(*(ids[: starts.get(key, -1)] for key, ids in sequences.items()), strict=False)
        prefix = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
        if prefix:
            _next_ids(model, cache, [Row(-1, prefix, prefix, 0)], greedy_scores)
            cache.copy([0], list(range(slots)), len(prefix))
        waiting = deque(Row(key, ids, ids[len(prefix) :], len(prefix)) for key, ids in sequences.items())
        rows: list[Row] = []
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


def _without_done(rows: list[Row], is_done: list[bool], cache: Cache) -> list[Row]:
    """Returns the rows that go on. The last of them move into the slots of those that are done."""
    left = rows[: is_done.count(False)]
    targets = [slot for slot in range(len(left)) if is_done[slot]]
    sources = [slot for slot in range(len(left), len(rows)) if not is_done[slot]]
    for source, target in zip(sources, targets, strict=True):
        left[target] = rows[source]
    if sources:
        cache.copy(sources, targets, max(rows[slot].cached for slot in sources))
    return left
