"""Choosing the next token. The choice is always the highest score; sampling adds noise to the scores first."""

import hashlib
from array import array
from collections.abc import Callable, Iterable

import torch

# (logits shaped (rows, vocabulary), each row's prompt and answer so far) -> scores of the same shape
Scorer = Callable[[torch.Tensor, Iterable[list[int]]], torch.Tensor]


def greedy_scores(logits: torch.Tensor, _texts: Iterable[list[int]]) -> torch.Tensor:
    return logits


def scorer_for(temperature: float, seed: int) -> Scorer:
    """Draws from softmax(logits / temperature) over the whole vocabulary, by adding Gumbel noise.

    A row's noise follows from the seed and from its own text so far. So neither its batch nor a pause changes a
    reply, and rounding in the logits matters only where the two best scores all but tie.
    """

    def sampled_scores(logits: torch.Tensor, texts: Iterable[list[int]]) -> torch.Tensor:
        draws, generator = torch.empty_like(logits, dtype=torch.float32), torch.Generator(logits.device)
        for row, ids in zip(draws, texts, strict=True):
            state = hashlib.sha256(f"{seed}:".encode() + array("q", ids).tobytes()).digest()
            row.exponential_(generator=generator.manual_seed(int.from_bytes(state[:7])))
        return logits.float() - temperature * draws.clamp_(min=torch.finfo(torch.float32).tiny).log_()

    return sampled_scores if temperature else greedy_scores
