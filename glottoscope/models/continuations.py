"""The log-probability of a continuation after a context, with what several of them share computed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutput

from glottoscope.models.batching import Download, pad_right, run_ahead
from glottoscope.models.head import log_probabilities
from glottoscope.models.loading import LoadedModel

Ids = tuple[int, ...]
Scores = dict[Ids, np.ndarray]  # sentence -> the log-probabilities of its last tokens

# Tokens in these families meet only through the attention mask and the position ids, and each is tested
# against one pass per sentence. Others (ALiBi, recurrent layers, remote code) can misread a trie silently.
TRIE_FAMILIES = (
    "apertus",
    "cohere",
    "cohere2",
    "gemma",
    "gemma2",
    "gemma3_text",
    "gpt2",
    "gpt_neox",
    "llama",
    "mistral",
    "mixtral",
    "olmo2",
    "qwen2",
    "qwen3",
)
_CPU_LOGITS, _GPU_LOGITS = 2**26, 2**30  # a batch's most, beside those of one shared prefix


class Continuation(NamedTuple):
    """Tokens to score, after tokens that are only read. Neither is empty, and together they fit the model's context."""

    context: Ids  # from the start token on
    ids: Ids
    source: Ids = ()  # what an encoder-decoder encodes; the other two are then its decoder's

    @property
    def sentence(self) -> Ids:
        return self.context + self.ids


@dataclass
class Trie:
    """Sentences in one row of a batch, a node for each distinct prefix that has a token after it."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[Ids, list[int]] = field(default_factory=dict)  # sentence -> the nodes of all but its last token

    def shared_path(self, sentence: Ids) -> list[int]:
        """Returns the nodes that the sentence shares with the latest one, which in sorted order is the nearest."""
        latest = next(reversed(self.paths), ())
        shared = []
        for node, token in zip(self.paths.get(latest, []), sentence[:-1], strict=False):
            if self.tokens[node] != token:
                break
            shared.append(node)
        return shared

    def add(self, sentence: Ids) -> None:
        path = self.shared_path(sentence)
        for depth in range(len(path), len(sentence) - 1):
            path.append(len(self.tokens))
            self.tokens.append(sentence[depth])
            self.depths.append(depth)
        self.paths[sentence] = path


def score_continuations(
    model: LoadedModel, continuations: Iterable[Continuation], budget: int
) -> dict[Continuation, float]:
    """Returns the summed natural log-probability of each continuation's tokens. `budget` is in tokens a batch.

    With the context `<s> It is` and the ids of `Ven ice`, that is log p(Ven | <s> It is) + log p(ice | <s> It is Ven).
    Equal continuations are computed once, so they tie exactly.
    """
    asked = set(continuations)
    n_scored: dict[Ids, dict[Ids, int]] = defaultdict(dict)  # source -> sentence -> how many of its last tokens
    for own in asked:
        n_scored[own.source][own.sentence] = max(len(own.ids), n_scored[own.source].get(own.sentence, 0))
    max_logits = _CPU_LOGITS if model.is_on_cpu else _GPU_LOGITS
    budget = min(budget, max_logits // model.config.vocab_size)
    if model.is_encoder_decoder:
        scores = _after_sources(model, n_scored, budget)
    else:
        scores = {(): _in_tries(model, n_scored[()], budget)}
    return {own: float(scores[own.source][own.sentence][-len(own.ids) :].sum()) for own in asked}


def _in_tries(model: LoadedModel, n_scored: Mapping[Ids, int], budget: int) -> Scores:
    """Scores a decoder's sentences, in tries if the model can read them."""
    distinct, reach = sorted(n_scored), _trie_reach(model)
    packed = list(pack([sentence for sentence in distinct if len(sentence) <= reach], budget))
    alone = _unbranched(sentence for sentence in distinct if len(sentence) > reach)
    scores = _score(model, alone, n_scored, budget, is_packed=False)
    return scores | _score(model, packed, n_scored, budget, is_packed=True)


def _after_sources(model: LoadedModel, n_scored: Mapping[Ids, Mapping[Ids, int]], budget: int) -> dict[Ids, Scores]:
    """Scores an encoder-decoder's sentences. Each source is encoded once."""
    sources = sorted(n_scored)
    rows = [_unbranched(sorted(n_scored[source])) for source in sources]

    def forward(batch: list[int]) -> Download[list[Scores]]:
        read = pad_right(model, [sources[index] for index in batch])
        members = [(at, sources[index], trie) for at, index in enumerate(batch) for trie in rows[index]]
        places = torch.tensor([at for at, *_ in members], device=model.device)
        states = model.network.get_encoder()(**read).last_hidden_state
        inputs = {
            "encoder_outputs": BaseModelOutput(last_hidden_state=states[places.to(states.device)]),
            "attention_mask": read["attention_mask"][places],
            "decoder_input_ids": pad_right(model, [trie.tokens for *_, trie in members])["input_ids"],
        }
        return _read_off(model, inputs, [(trie, n_scored[source]) for _, source, trie in members])

    sizes = [
        len(source) + len(own) * max(len(trie.tokens) for trie in own)
        for source, own in zip(sources, rows, strict=True)
    ]
    scores: dict[Ids, Scores] = defaultdict(dict)
    for batch, part in run_ahead(sizes, forward, budget, "Candidates"):
        for source, own in zip((sources[index] for index in batch for _ in rows[index]), part, strict=True):
            scores[source] |= own
    return scores


def _trie_reach(model: LoadedModel) -> int:
    """Returns the length of the longest sentence that can join a trie, whose mask would override a sliding window."""
    is_known = type(model.network).__module__.startswith("transformers.models.")
    if not is_known or model.network.config.model_type not in TRIE_FAMILIES:
        return 0
    return getattr(model.config, "sliding_window", None) or model.max_tokens


def pack(sentences: list[Ids], max_nodes: int) -> Iterator[Trie]:
    """Cuts sorted sentences into tries of about `max_nodes`, unless one sentence alone needs more.

    The nodes that the next sentence shares do not count, so that even a very long prompt serves all its choices.
    """
    trie = Trie()
    for sentence in sentences:
        size, shared = len(trie.tokens), len(trie.shared_path(sentence))
        # Attention grows with the square of a row, so a long one ends where few nodes must be repeated.
        is_cheap_cut = size >= 128 + 16 * shared
        unshared = (size - shared) + (len(sentence) - 1 - shared)
        if size and (is_cheap_cut or unshared > max_nodes):
            yield trie
            trie = Trie()
        trie.add(sentence)
    if trie.paths:
        yield trie


def _unbranched(sentences: Iterable[Ids]) -> list[Trie]:
    """Returns rows that any model can read. Only sentences that differ in their last token alone share one."""
    rows: dict[Ids, Trie] = defaultdict(Trie)
    for sentence in sentences:
        rows[sentence[:-1]].add(sentence)
    return list(rows.values())


def _score(model: LoadedModel, tries: list[Trie], n_scored: Mapping[Ids, int], budget: int, is_packed: bool) -> Scores:
    """Returns the log-probabilities of each sentence's last `n_scored` tokens."""

    def forward(batch: list[int]) -> Download[list[Scores]]:
        members = [tries[index] for index in batch]
        inputs = pad_right(model, [trie.tokens for trie in members])
        if is_packed:
            inputs |= _ancestry(model, members)
        return _read_off(model, inputs, [(trie, n_scored) for trie in members])

    batches = run_ahead([len(trie.tokens) for trie in tries], forward, budget, "Candidates")
    return {sentence: values for _, part in batches for own in part for sentence, values in own.items()}


def _read_off(
    model: LoadedModel, inputs: dict[str, Any], rows: Sequence[tuple[Trie, Mapping[Ids, int]]]
) -> Download[list[Scores]]:
    """Starts a batch. Each row has its trie, and how many of each sentence's last tokens to score."""
    paths = [
        (row, sentence, path[-n_scored[sentence] :])
        for row, (trie, n_scored) in enumerate(rows)
        for sentence, path in trie.paths.items()
    ]
    queries = [
        (row, node, token)
        for row, sentence, path in paths
        for node, token in zip(path, sentence[-len(path) :], strict=True)
    ]

    def by_sentence(values: torch.Tensor) -> list[Scores]:
        parts = np.split(values.double().numpy(), np.cumsum([len(path) for *_, path in paths])[:-1])
        scores: list[Scores] = [{} for _ in rows]
        for (row, sentence, _), part in zip(paths, parts, strict=True):
            scores[row][sentence] = part
        return scores

    return Download([log_probabilities(model, {**inputs, "use_cache": False}, queries)], by_sentence)


def _ancestry(model: LoadedModel, tries: list[Trie]) -> dict[str, torch.Tensor]:
    """Returns inputs by which a node sits at its depth and sees itself and its ancestors. Padding sees only itself.

    A node's descendants follow it without a gap, so it is seen by the nodes from itself to the last of those.
    """
    width = max(len(trie.tokens) for trie in tries)
    depths, lasts = np.zeros((len(tries), width), np.int64), np.tile(np.arange(width), (len(tries), 1))
    for row, trie in enumerate(tries):
        depths[row, : len(trie.depths)] = trie.depths
        for path in map(np.array, trie.paths.values()):
            lasts[row, path] = np.maximum(lasts[row, path], path[-1])
    nodes, dtype = torch.arange(width, device=model.device), model.network.dtype
    is_hidden = (nodes[:, None] < nodes) | (nodes[:, None] > torch.from_numpy(lasts).to(model.device)[:, None, None])
    mask = torch.zeros_like(is_hidden, dtype=dtype).masked_fill_(is_hidden, torch.finfo(dtype).min)
    return {"attention_mask": mask, "position_ids": torch.from_numpy(depths).to(model.device)}
