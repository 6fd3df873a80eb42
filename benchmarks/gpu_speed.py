"""How fast each pass runs, how full its batches are, and what share of the bare forward pass that is."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

import torch

from benchmarks.gpu_corpora import corpora
from benchmarks.gpu_passes import PASSES, Trial, attention
from glottoscope.models.batching import GPU_BUDGET
from glottoscope.models.loading import LoadedModel

GOAL = 0.85  # of the bare forward pass
_WITH_HEAD = ("bits per byte", "held-out texts", "facts")  # these need logits for nearly every token
_BARE_TOKENS, _BARE_BATCHES = GPU_BUDGET // 4, 4  # a whole batch's logits would not fit on a small GPU


class Speed(NamedTuple):
    name: str
    tokens_per_second: float  # without padding, from the first batch until the last part is saved
    batch_fill: float  # a batch's mean tokens over the budget; in generation, a step's mean rows over the most
    share_of_bare_forward: float
    seconds_after: float  # for all else: checking items, putting the partition together, comparing, training probes


def speeds(model: LoadedModel, n_sentences: int, new_tokens: int) -> Iterator[Speed]:
    data = corpora(n_sentences)
    for name, run in PASSES.items():
        with TemporaryDirectory() as folder:
            trial, start = Trial(model, data, Path(folder), new_tokens), perf_counter()
            rows: list[int] = []
            head = model.network.get_output_embeddings()
            with head.register_forward_pre_hook(lambda _, given, rows=rows: rows.append(given[0].shape[1])):
                run(trial)
            after = perf_counter() - start - trial.seconds
        n_tokens = sum(int((ids != model.pad_id).sum()) for ids in trial.batches)
        if name.endswith("generation"):
            fill, bare = sum(rows) / len(rows) / max(rows), _seconds_of_steps(model, trial.batches, rows)
        else:
            fill, length = n_tokens / len(trial.batches) / GPU_BUDGET, n_tokens // sum(map(len, trial.batches))
            with attention(model, "eager" if name == "trees" else "sdpa"):
                bare = n_tokens / bare_speed(model, length, name in _WITH_HEAD)
        yield Speed(name, n_tokens / trial.seconds, fill, bare / trial.seconds, after)


def bare_speed(model: LoadedModel, length: int, with_head: bool = False) -> float:
    """Returns the tokens a second of transformers' own forward pass, on ready batches with no padding."""
    network, size = (model.network, _BARE_TOKENS) if with_head else (model.network.base_model, GPU_BUDGET)
    ids = torch.randint(model.config.vocab_size, (max(1, size // length), length), device=model.device)
    n_batches = 1 if model.device.type == "cpu" else _BARE_BATCHES

    def forward() -> None:
        network(input_ids=ids, use_cache=False)

    _seconds(model, [forward])  # to warm up
    return n_batches * ids.numel() / _seconds(model, [forward] * n_batches)


def _seconds_of_steps(model: LoadedModel, steps: Sequence[torch.Tensor], rows: Sequence[int]) -> float:
    """Times as many forward passes as decoding made, with as many tokens and logits each, but with no cache to read."""

    def forward(ids: torch.Tensor, n_rows: int) -> Callable[[], object]:
        even = ids.flatten()[: ids.numel() // n_rows * n_rows].view(n_rows, -1)
        return lambda: model.network(input_ids=even, logits_to_keep=1, use_cache=False)

    return _seconds(model, [forward(*step) for step in zip(steps, rows, strict=True)])


@torch.inference_mode()
def _seconds(model: LoadedModel, calls: Sequence[Callable[[], object]]) -> float:
    synchronise = torch.cuda.synchronize if model.device.type == "cuda" else torch.cpu.synchronize
    synchronise()
    start = perf_counter()
    for call in calls:
        call()
    synchronise()
    return perf_counter() - start
