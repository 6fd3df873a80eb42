"""How a probe is trained (structure paper, 3.3), on whichever device."""

from typing import NamedTuple

import torch
from torch import Tensor

SEED = 0
BATCH_SIZE = 128
PATIENCE = 5
MAX_EPOCHS = 200
ADAM = (0.0007, 0.9, 0.999, 1e-8)  # learning rate, then torch's defaults for the betas and epsilon


class Examples(NamedTuple):
    features: Tensor  # (probes, rows, width), float32
    labels: Tensor  # (probes, rows)


class Probes(NamedTuple):
    weight: Tensor  # (probes, labels, width)
    bias: Tensor  # (probes, labels, 1)
    best_epoch: Tensor  # (probes,), from 1


def draw(train: Examples, n_labels: int) -> tuple[Probes, Tensor]:
    """Returns untrained probes, drawn as `nn.Linear` draws them, and the order of rows, shaped (epochs, rows).

    All probes get the same draws, so that none depends on which others train with it.
    """
    n_probes, n_rows, width = train.features.shape
    generator, bound = torch.Generator().manual_seed(SEED), width**-0.5
    weight, bias = (
        torch.empty(n_labels, size).uniform_(-bound, bound, generator=generator).repeat(n_probes, 1, 1)
        for size in (width, 1)
    )
    orders = torch.stack([torch.randperm(n_rows, generator=generator) for _ in range(MAX_EPOCHS)])
    device = train.features.device
    return Probes(weight.to(device), bias.to(device), train.labels.new_zeros(n_probes)), orders.to(device)
