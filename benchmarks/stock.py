"""The peers run a model as transformers gives it."""

from copy import deepcopy
from dataclasses import replace

import torch

from glottoscope.models.cpu_kernel import OneDnnLinear
from glottoscope.models.loading import LoadedModel


def stock_copy(model: LoadedModel) -> LoadedModel:
    """Returns a copy of the model without our kernel."""
    network = deepcopy(model.network)
    for layer in network.modules():
        if isinstance(layer, OneDnnLinear):
            layer.__class__ = torch.nn.Linear  # type: ignore[assignment]
    return replace(model, network=network)
