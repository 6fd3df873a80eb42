"""Hidden states, pooled on the device."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from glottoscope.models.batching import Download, pad_right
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


def membership(groups: Sequence[Sequence[Sequence[int]]], width: int) -> np.ndarray:
    """Returns float32 (sequences, groups, positions), with 1 where the position belongs to the group."""
    members = np.zeros((len(groups), max(map(len, groups)), width), np.float32)
    places = [(row, slot, at) for row, own in enumerate(groups) for slot, group in enumerate(own) for at in group]
    members[tuple(np.array(places).T)] = 1
    return members


def pooled_states(
    model: LoadedModel, sequences: Sequence[Sequence[int]], groups: Sequence[Sequence[Sequence[int]]]
) -> torch.Tensor:
    """Returns the float32 mean hidden state over each group of subwords, at every layer.

    `groups[i]` lists groups of positions in `sequences[i]`. The result is on the CPU, shaped (layers + 1, all
    groups in order, width). Layer 0 is the embeddings and the last layer is after the final norm.
    """
    return start_pooling(model, sequences, groups, torch.float32).wait()


def start_pooling(
    model: LoadedModel,
    sequences: Sequence[Sequence[int]],
    groups: Sequence[Sequence[Sequence[int]]],
    dtype: torch.dtype,
) -> Download[torch.Tensor]:
    """Starts on `pooled_states`. Only the groups' means leave the device, and they do so in `dtype`."""
    members = membership(groups, max(map(len, sequences)))
    sizes = members.sum(axis=2, keepdims=True)
    used = torch.from_numpy(np.flatnonzero(sizes)).to(model.device)
    layers = weighted_states(model, sequences, members / sizes.clip(min=1))
    return Download([torch.stack([means.flatten(0, 1)[used].to(dtype) for means in layers])], lambda means: means)


def weighted_states(
    model: LoadedModel, sequences: Sequence[Sequence[int]], weights: np.ndarray
) -> Iterator[torch.Tensor]:
    """Runs the model, and returns each layer's states summed by `weights`, which are (sequences, sums, positions).

    The sums are float32 (sequences, sums, width) on the device, and each layer's are made only when they are asked for.
    """
    device = model.device
    inputs, shares = pad_right(model, sequences), torch.from_numpy(weights).to(device)
    outputs = model.network(**inputs, output_hidden_states=True, use_cache=False)
    states = states_by_layer(model, inputs["input_ids"], outputs)
    return (torch.bmm(shares, state.to(device, torch.float32)) for state in states)
