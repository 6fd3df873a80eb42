"""Choosing the next token. The choice is always the highest score; sampling adds noise to the scores first."""

import hashlib
from array import array
from collections.abc import Callable, Iterable
from functools import cache, partial

import torch

# (logits shaped (rows, vocabulary), each row's prompt and answer so far) -> scores of the same shape
Scorer = Callable[[torch.Tensor, Iterable[list[int]]], torch.Tensor]

# With this many windows to choose from, a token's chance is off by about 0.0001 at most.
_WINDOWS = 2**24


def greedy_scores(logits: torch.Tensor, _texts: Iterable[list[int]]) -> torch.Tensor:
    return logits


def scorer_for(temperature: float, seed: int) -> Scorer:
    """Draws from softmax(logits / temperature) over the whole vocabulary, by adding Gumbel noise.

    A row's noise follows from the seed and from its own text so far. So neither its batch nor a pause changes a
    reply, and rounding in the logits matters only where the two best scores all but tie. A CPU draws each row's
    noise anew. On a GPU that would be a kernel for each row, so there each takes a window of one long draw.
    """
    windows = cache(partial(_windows_of_draws, seed))

    def sampled_scores(logits: torch.Tensor, texts: Iterable[list[int]]) -> torch.Tensor:
        hashes = (hashlib.sha256(f"{seed}:".encode() + array("q", ids).tobytes()).digest() for ids in texts)
        states = [int.from_bytes(own[:7]) for own in hashes]
        if _draws_row_by_row(logits):
            draws, generator = torch.empty_like(logits, dtype=torch.float32), torch.Generator()
            for row, state in zip(draws, states, strict=True):
                row.exponential_(generator=generator.manual_seed(state))
        else:
            chosen = torch.tensor([state % _WINDOWS for state in states], device=logits.device)
            draws = windows(logits.shape[1], logits.device)[chosen]
        return logits.float() - temperature * draws.clamp_(min=torch.finfo(torch.float32).tiny).log_()

    return sampled_scores if temperature else greedy_scores


def _draws_row_by_row(logits: torch.Tensor) -> bool:
    return logits.is_cpu


def _windows_of_draws(seed: int, width: int, device: torch.device) -> torch.Tensor:
    """Returns a view of exponential draws, shaped (_WINDOWS, width). They are made on a CPU, so all GPUs agree."""
    draws = torch.empty(_WINDOWS + width - 1).exponential_(generator=torch.Generator().manual_seed(seed))
    return draws.to(device).unfold(0, width, 1)
