"""Decoding under two limits: one on the reasoning, and one on the answer that follows it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from glottoscope.generation.local.chat import decode_response
from glottoscope.generation.local.greedy import CacheRoom, continue_greedily, stop_ids
from glottoscope.generation.local.sampling import Scorer
from glottoscope.generation.local.steering import Steerer
from glottoscope.generation.replies import Reply, has_reasoning, is_cut_off, is_reasoning_open
from glottoscope.models.loading import LoadedModel

_Texts = dict[int, list[int]]  # each key's prompt, and what has been written after it


def reply_within_budgets(
    model: LoadedModel,
    prompts: Mapping[int, list[int]],
    max_new_tokens: int,
    max_reasoning_tokens: int,
    scorer: Scorer,
    steerer: Steerer | None = None,
) -> Iterator[tuple[int, Reply]]:
    """Yields (key, reply) as each ends.

    Every prompt first gets `max_new_tokens`, which is all that a model without reasoning takes. Those that reason go
    on in rounds of growing length, so that no cache is sized for a budget that few of them use. As soon as a full
    batch waits for a later round, it goes first: replies then end steadily, and a run that is stopped loses little.
    """
    stops, rounds = stop_ids(model), _Rounds(prompts, max_new_tokens, CacheRoom(model))
    while rounds.unstarted or any(rounds.later.values()):
        length, texts = rounds.choose()
        should_pause = rounds.has_full_batch if texts is rounds.unstarted else lambda: False
        for key, new_ids in continue_greedily(model, dict(texts), length, scorer, rounds.room, should_pause, steerer):
            text = texts.pop(key) + new_ids
            ids = text[len(prompts[key]) :]
            # An encoder-decoder cannot go on from its own words as a prompt.
            room = 0 if model.is_encoder_decoder else model.max_tokens - len(text)
            n_kept, n_wanted = _allowance(model, prompts[key], ids, max_new_tokens, max_reasoning_tokens)
            if n_wanted and room and ids[-1] not in stops:
                rounds.later[min(n_wanted, room)][key] = text
                continue
            kept = ids[:n_kept]
            is_truncated = kept[-1] not in stops
            said = decode_response(model.tokenizer, prompts[key], kept if is_truncated else kept[:-1])
            is_budgeted = has_reasoning(said) or is_cut_off(said, is_truncated)
            yield key, Reply(said, is_truncated, max_reasoning_tokens=max_reasoning_tokens if is_budgeted else None)


class _Rounds:
    """Holds the texts that wait for more tokens, and chooses which go next."""

    def __init__(self, prompts: Mapping[int, list[int]], first_length: int, room: CacheRoom) -> None:
        self.unstarted, self.first_length, self.room = dict(prompts), first_length, room
        self.later: dict[int, _Texts] = defaultdict(dict)  # by the number of tokens to add

    def choose(self) -> tuple[int, _Texts]:
        """Returns the number of tokens to add and the texts: full batches, else new prompts, else what is left."""
        for length in sorted(self.later, reverse=True):
            if count := self._count_in_full_batches(length):
                return length, {key: self.later[length].pop(key) for key in list(self.later[length])[:count]}
        if self.unstarted:
            return self.first_length, self.unstarted
        length = min(length for length, texts in self.later.items() if texts)
        return length, self.later.pop(length)

    def has_full_batch(self) -> bool:
        return any(map(self._count_in_full_batches, self.later))

    def _count_in_full_batches(self, length: int) -> int:
        texts = self.later[length]
        rows = self.room.rows(max(map(len, texts.values()), default=0) + length)
        return len(texts) // rows * rows


def _allowance(
    model: LoadedModel, prompt: list[int], ids: list[int], max_new_tokens: int, max_reasoning_tokens: int
) -> tuple[int, int]:
    """Returns how many of `ids` the budgets allow, and how many more the next round should add."""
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
