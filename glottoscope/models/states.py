"""Hidden states, pooled on the device."""

from collections.abc import Sequence

import torch

from glottoscope.models.batching import pad_right, require_finite
from glottoscope.models.loading import LoadedModel


def pooled_states(
    model: LoadedModel, sequences: Sequence[Sequence[int]], groups: Sequence[Sequence[Sequence[int]]]
) -> torch.Tensor:
    """The float32 mean hidden state over each group of subwords, at every layer.

    `groups[i]` lists groups of positions in `sequences[i]`. The result is on the CPU, shaped (layers + 1, all
    groups in order, width). Layer 0 is the embeddings and the last layer is after the final norm.
    """
    inputs = pad_right(model, sequences)
    weights = torch.zeros(len(sequences), max(map(len, groups)), inputs["input_ids"].shape[1])
    for row, row_groups in enumerate(groups):
        for slot, positions in enumerate(row_groups):
            weights[row, slot, list(positions)] = 1 / len(positions)
    weights = weights.to(model.device)
    is_used = weights.any(dim=2)
    states = model.network(**inputs, output_hidden_states=True, use_cache=False).hidden_states
    pooled = [torch.bmm(weights, state.to(model.device, torch.float32))[is_used] for state in states]
    return require_finite(torch.stack(pooled)).cpu()
