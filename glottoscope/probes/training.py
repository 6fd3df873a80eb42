"""Many linear softmax probes, trained as one batched problem (structure paper, 3.3)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.optim.adam import adam

LEARNING_RATE = 0.0007
BATCH_SIZE = 128
PATIENCE = 5
MAX_EPOCHS = 200
SEED = 0


class Examples(NamedTuple):
    features: Tensor  # (probes, rows, width), float32
    labels: Tensor  # (probes, rows)


@dataclass(frozen=True)
class Probes:
    weight: Tensor  # (probes, labels, width)
    bias: Tensor  # (probes, labels, 1)
    best_epoch: Tensor  # (probes,), from 1


def train_probes(train: Examples, dev: Examples, n_labels: int) -> Probes:
    """Adam on the mean cross-entropy. Each probe stops by its own dev loss and keeps its best epoch.

    One generator seeded with `SEED` gives the initial weights (as `nn.Linear` draws them) and then each epoch's
    order of rows. All probes use the same draws, so none depends on which others are trained with it.
    """
    n_probes, n_rows, width = train.features.shape
    device = train.features.device
    generator = torch.Generator().manual_seed(SEED)
    initial = [
        torch.empty(n_labels, size).uniform_(-(width**-0.5), width**-0.5, generator=generator)
        for size in (width, 1)
    ]
    learners = _Learners([values.to(device).repeat(n_probes, 1, 1) for values in initial])
    best = [values.clone() for values in learners.parameters]
    best_epoch = torch.zeros(n_probes, dtype=torch.long, device=device)
    best_loss = torch.full((n_probes,), torch.inf, device=device)
    active = torch.arange(n_probes, device=device)
    features, labels = train.features.flatten(0, 1), train.labels.flatten()
    # A fresh tensor of this size for every step would cost as much as the step.
    buffer = features.new_empty(n_probes * min(BATCH_SIZE, n_rows), width)

    for epoch in range(1, MAX_EPOCHS + 1):
        order = torch.randperm(n_rows, generator=generator).to(device)
        for rows in (active[:, None] * n_rows + order).split(BATCH_SIZE, dim=1):
            batch = torch.index_select(features, 0, rows.flatten(), out=buffer[: rows.numel()])
            learners.step(Examples(batch.view(*rows.shape, width), labels[rows]))
        loss = learners.loss(dev)
        is_better = loss < best_loss[active]
        improved = active[is_better]
        best_loss[improved] = loss[is_better]
        best_epoch[improved] = epoch
        for kept, values in zip(best, learners.parameters, strict=True):
            kept[improved] = values[is_better]
        goes_on = epoch - best_epoch[active] < PATIENCE
        if not goes_on.any():
            break
        if not goes_on.all():
            active, dev = active[goes_on], Examples(dev.features[goes_on], dev.labels[goes_on])
            learners.keep(goes_on)
    return Probes(best[0], best[1], best_epoch)


class _Learners:
    """The weights, biases and Adam state of the probes that have not stopped."""

    def __init__(self, parameters: list[Tensor]) -> None:
        self.parameters = parameters
        self.means = [torch.zeros_like(values) for values in parameters]
        self.squares = [torch.zeros_like(values) for values in parameters]
        self.steps = [values.new_zeros(()) for values in parameters]

    def logits(self, features: Tensor) -> Tensor:
        """(probes, labels, rows): with the rows last, a softmax over few labels still fills vector lanes."""
        weight, bias = self.parameters
        return torch.baddbmm(bias, weight, features.mT)

    def loss(self, examples: Examples) -> Tensor:
        logits = self.logits(examples.features)
        return -logits.log_softmax(dim=1).gather(1, examples.labels[:, None]).mean(dim=(1, 2))

    def step(self, batch: Examples) -> None:
        # The loss's gradient at the logits is (softmax - one-hot) / rows.
        errors = self.logits(batch.features).softmax(dim=1)
        targets = batch.labels[:, None]
        errors.scatter_(1, targets, errors.gather(1, targets) - 1).div_(targets.shape[2])
        gradients = [torch.bmm(errors, batch.features), errors.sum(dim=2, keepdim=True)]
        adam(
            self.parameters,
            gradients,
            self.means,
            self.squares,
            [],
            self.steps,
            fused=True,
            lr=LEARNING_RATE,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )

    def keep(self, goes_on: Tensor) -> None:
        for tensors in (self.parameters, self.means, self.squares):
            tensors[:] = [values[goes_on] for values in tensors]
