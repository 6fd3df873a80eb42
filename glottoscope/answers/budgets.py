"""Decoding under two limits: one on the reasoning, and one on the answer that follows it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from glottoscope.answers.chat import decode_response
from glottoscope.answers.greedy import continue_greedily, stop_ids
from glottoscope.answers.replies import Reply, has_reasoning, is_cut_off, is_reasoning_open
from glottoscope.answers.sampling import Scorer
from glottoscope.models.loading import LoadedModel


def reply_within_budgets(
    model: LoadedModel, prompts: Mapping[int, list[int]], max_new_tokens: int, max_reasoning_tokens: int, scorer: Scorer
) -> Iterator[tuple[int, Reply]]:
    """Yields (key, reply) as each ends.

    Every prompt first gets `max_new_tokens`, which is all that a model without reasoning takes. Those that reason go
    on in rounds of growing length, so that no cache is sized for a budget that few of them use.
    """
    stops = stop_ids(model)
    written: dict[int, list[int]] = {key: [] for key in prompts}
    rounds = {max_new_tokens: list(prompts)}  # tokens to add -> keys
    while rounds:
        later = defaultdict(list)
        for length, keys in rounds.items():
            texts = {key: prompts[key] + written[key] for key in keys}
            for key, new_ids in continue_greedily(model, texts, length, scorer):
                ids = written[key] = written[key] + new_ids
                # An encoder-decoder cannot go on from its own words as a prompt.
                room = 0 if model.is_encoder_decoder else model.max_tokens - len(prompts[key]) - len(ids)
                n_kept, n_wanted = _allowance(model, prompts[key], ids, max_new_tokens, max_reasoning_tokens)
                if n_wanted and room and ids[-1] not in stops:
                    later[min(n_wanted, room)].append(key)
                    continue
                kept = written.pop(key)[:n_kept]
                is_truncated = kept[-1] not in stops
                text = decode_response(model.tokenizer, prompts[key], kept if is_truncated else kept[:-1])
                is_budgeted = has_reasoning(text) or is_cut_off(text, is_truncated)
                yield key, Reply(text, is_truncated, max_reasoning_tokens=max_reasoning_tokens if is_budgeted else None)
        rounds = later


def _allowance(
    model: LoadedModel, prompt: list[int], ids: list[int], max_new_tokens: int, max_reasoning_tokens: int
) -> tuple[int, int]:
    """How many of `ids` the budgets allow, and how many more the next round should add."""
    decode = partial(decode_response, model.tokenizer, prompt)

    def is_past_reasoning(length: int) -> bool:
        text = decode(ids[:length])
        return has_reasoning(text) and not is_reasoning_open(text)

    if not has_reasoning(decode(ids)):
        return len(ids), 0
    if not is_past_reasoning(len(ids)):
        return len(ids), max(0, min(len(ids), max_reasoning_tokens - len(ids)))
    n_reasoning = bisect_left(range(len(ids)), True, key=is_past_reasoning)
    if n_reasoning > max_reasoning_tokens:
        return n_reasoning - 1, 0
    # A whole `max_new_tokens` keeps the round's prompts in one batch. What is too much is cut off afterwards.
    return n_reasoning + max_new_tokens, max_new_tokens if len(ids) < n_reasoning + max_new_tokens else 0
