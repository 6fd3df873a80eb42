"""Log-probabilities from a model's own head, at chosen positions only."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from glottoscope.models.batching import require_finite
from glottoscope.models.loading import LoadedModel

_NORMALISED_AT_ONCE = 32  # positions; a float32 copy of all logits would be the largest tensor


def log_probabilities(
    model: LoadedModel, inputs: dict[str, Any], queries: Iterable[tuple[int, int, int]]
) -> np.ndarray:
    """Returns, for each (row of the batch, position, token), the token's log-probability after that position.

    The whole network runs, with whatever it does to its logits (Gemma 2's soft-capping, Cohere's scale).
    A hook hands the vocabulary projection only the positions that are asked about.
    """
    rows, positions, tokens = torch.tensor(list(queries)).T
    width = inputs["decoder_input_ids" if model.is_encoder_decoder else "input_ids"].shape[1]
    wanted, slots = (rows * width + positions).unique(return_inverse=True)
    is_selected = False

    def select(_module: torch.nn.Module, arguments: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        nonlocal is_selected
        is_selected = True
        states = arguments[0].flatten(0, 1)
        return (states[wanted.to(states.device)][None], *arguments[1:])

    with model.network.get_output_embeddings().register_forward_pre_hook(select):
        logits = model.network(**inputs).logits.flatten(0, 1)
    if not is_selected:  # MobileBERT multiplies by the projection's weights without calling it.
        logits = logits[wanted.to(logits.device)]
    totals = torch.cat([part.float().logsumexp(dim=1) for part in logits.split(_NORMALISED_AT_ONCE)])
    slots, tokens = slots.to(logits.device), tokens.to(logits.device)
    return require_finite(logits[slots, tokens].float() - totals[slots]).cpu().numpy().astype(np.float64)
