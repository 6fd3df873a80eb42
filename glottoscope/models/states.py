"""Hidden states, pooled on the device."""

from collections.abc import Sequence
from typing import Any

import torch

from glottoscope.models.batching import pad_right, require_finite
from glottoscope.models.kinds import SHIFTED_STATES
from glottoscope.models.loading import LoadedModel


def states_by_layer(model: LoadedModel, ids: torch.Tensor, outputs: Any) -> Sequence[torch.Tensor]:
    """Returns the hidden states of a forward pass on `ids`, from the embeddings on."""
    states = outputs.hidden_states
    if model.config.model_type in SHIFTED_STATES:
        embedded = model.network.get_input_embeddings()(ids).to(states[0])
        if not torch.equal(embedded, states[0]):
            return (embedded, *states[:-2], states[-1])
    return states


def pooled_states(
    model: LoadedModel, sequences: Sequence[Sequence[int]], groups: Sequence[Sequence[Sequence[int]]]
) -> torch.Tensor:
    """Returns the float32 mean hidden state over each group of subwords, at every layer.

    `groups[i]` lists groups of positions in `sequences[i]`. The result is on the CPU, shaped (layers + 1, all
    groups in order, width). Layer 0 is the embeddings and the last layer is after the final norm.
    """
    weights = torch.zeros(len(sequences), max(map(len, groups)), max(map(len, sequences)))
    for row, row_groups in enumerate(groups):
        for slot, positions in enumerate(row_groups):
            weights[row, slot, list(positions)] = 1 / len(positions)
    return weighted_states(model, sequences, weights)[:, weights.any(dim=2)]


def weighted_states(model: LoadedModel, sequences: Sequence[Sequence[int]], weights: torch.Tensor) -> torch.Tensor:
    """Sums states by weights (sequences, sums, positions) into float32 (layers + 1, sequences, sums, width)."""
    inputs, weights = pad_right(model, sequences), weights.to(model.device)
    outputs = model.network(**inputs, output_hidden_states=True, use_cache=False)
    states = states_by_layer(model, inputs["input_ids"], outputs)
    pooled = [torch.bmm(weights, state.to(model.device, torch.float32)) for state in states]
    return require_finite(torch.stack(pooled)).cpu()
