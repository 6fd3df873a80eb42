"""Many linear softmax probes, trained as one batched problem on their device."""

import torch
from torch import Tensor
from torch.optim.adam import adam

from glottoscope.probes import recipe
from glottoscope.probes.kernel import train_on_cpu
from glottoscope.probes.recipe import Examples, Probes


def train_probes(train: Examples, dev: Examples, n_labels: int) -> Probes:
    """Trains with Adam on the mean cross-entropy. Each probe stops by its own dev loss and keeps its best epoch."""
    return (train_on_cpu if train.features.is_cpu else train_batched)(train, dev, n_labels)


@torch.no_grad()
def train_batched(train: Examples, dev: Examples, n_labels: int) -> Probes:
    """Each step is two batched matrix products for all probes that have not stopped."""
    probes, orders = recipe.draw(train, n_labels)
    learners = _Learners([probes.weight.clone(), probes.bias.clone()])
    active = torch.arange(len(train.labels), device=orders.device)
    for epoch, order in enumerate(orders, 1):
        for rows in order.split(recipe.BATCH_SIZE):
            learners.step(Examples(train.features[active[:, None], rows], train.labels[active[:, None], rows]))
        learners.remember_best(dev, epoch)
        stops = (epoch - learners.best_epoch >= recipe.PATIENCE) | (epoch == len(orders))
        if stops.any():
            probes.weight[active], probes.bias[active] = learners.best
            probes.best_epoch[active] = learners.best_epoch
            if stops.all():
                break
            active, dev = active[~stops], Examples(dev.features[~stops], dev.labels[~stops])
            learners.keep(~stops)
    return probes


class _Learners:
    """The weights, biases, Adam state and best epoch so far of the probes that have not stopped."""

    def __init__(self, parameters: list[Tensor]) -> None:
        self.parameters = parameters
        self.means = [torch.zeros_like(values) for values in parameters]
        self.squares = [torch.zeros_like(values) for values in parameters]
        self.steps = [values.new_zeros(()) for values in parameters]
        self.best = [values.clone() for values in parameters]
        self.best_loss = parameters[0].new_full((len(parameters[0]),), torch.inf)
        self.best_epoch = torch.zeros_like(self.best_loss, dtype=torch.long)

    def logits(self, features: Tensor) -> Tensor:
        """Returns the logits, shaped (probes, labels, rows)."""
        weight, bias = self.parameters
        return torch.baddbmm(bias, weight, features.mT)

    def remember_best(self, dev: Examples, epoch: int) -> None:
        loss = -self.logits(dev.features).log_softmax(dim=1).gather(1, dev.labels[:, None]).mean(dim=(1, 2))
        is_better = loss < self.best_loss
        self.best_loss = torch.where(is_better, loss, self.best_loss)
        self.best_epoch.masked_fill_(is_better, epoch)
        for values, best in zip(self.parameters, self.best, strict=True):
            torch.where(is_better[:, None, None], values, best, out=best)

    def step(self, batch: Examples) -> None:
        # The loss's gradient at the logits is (softmax - one-hot) / rows.
        errors = self.logits(batch.features).softmax(dim=1)
        targets = batch.labels[:, None]
        errors.scatter_(1, targets, errors.gather(1, targets) - 1).div_(targets.shape[2])
        gradients = [torch.bmm(errors, batch.features), errors.sum(dim=2, keepdim=True)]
        rate, beta1, beta2, epsilon = recipe.ADAM
        adam(
            self.parameters,
            gradients,
            self.means,
            self.squares,
            [],
            self.steps,
            fused=True,
            lr=rate,
            beta1=beta1,
            beta2=beta2,
            eps=epsilon,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )

    def keep(self, goes_on: Tensor) -> None:
        for tensors in (self.parameters, self.means, self.squares, self.best):
            tensors[:] = [values[goes_on] for values in tensors]
        self.best_loss, self.best_epoch = self.best_loss[goes_on], self.best_epoch[goes_on]
