"""Log-probabilities from a model's own head, at chosen positions only."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from glottoscope.models.loading import LoadedModel

# Positions that are normalised at once. A float32 copy of all logits would be the largest tensor.
_CPU_POSITIONS, _GPU_POSITIONS = 32, 512


def log_probabilities(
    model: LoadedModel, inputs: dict[str, Any], queries: Iterable[tuple[int, int, int]]
) -> torch.Tensor:
    """Returns, for each (row of the batch, position, token), the token's log-probability after that position.

    The whole network runs, with whatever it does to its logits (Gemma 2's soft-capping, Cohere's scale).
    A hook hands the vocabulary projection only the positions that are asked about. The result is on the device.
    """
    rows, positions, ids = np.array(list(queries)).T
    width = inputs["decoder_input_ids" if model.is_encoder_decoder else "input_ids"].shape[1]
    places = np.unique(rows * width + positions, return_inverse=True)
    wanted, slots, tokens = (torch.from_numpy(own).to(model.device) for own in (*places, ids))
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
    parts = logits.split(_CPU_POSITIONS if model.is_on_cpu else _GPU_POSITIONS)
    totals = torch.cat([part.float().logsumexp(dim=1) for part in parts])
    slots, tokens = slots.to(logits.device), tokens.to(logits.device)
    return logits[slots, tokens].float() - totals[slots]
