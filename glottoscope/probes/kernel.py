"""A stack of probes on the CPU, where copying out a batch for a matrix product costs as much as the product.

Rows are read where they lie, in tiles of 4 rows by 3 labels, whose 12 sums fill the vector registers. A tile
that overhangs repeats the last row or label, and what it computes there is ignored.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from numpy import ndarray

from glottoscope.compiled import compiled
from glottoscope.probes import recipe
from glottoscope.probes.recipe import Examples, Probes


def train_on_cpu(train: Examples, dev: Examples, n_labels: int) -> Probes:
    """Trains the same probes as `train_batched` does, shared out among torch's number of threads."""
    probes, orders = recipe.draw(train, n_labels)
    arrays = [values.contiguous().numpy() for values in (*train, *dev, probes.weight, probes.bias)]
    # These are arguments because numba would not notice a changed global in its cache.
    settings = (orders.numpy(), recipe.BATCH_SIZE, recipe.PATIENCE, recipe.ADAM)
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        best_epochs = list(pool.map(lambda *own: _train(*own, *settings), *arrays))
    return probes._replace(best_epoch=torch.tensor(best_epochs))


# Sums are vectorised only if they may be reordered, and divisions only without Python's check for zero.
_compiled = partial(compiled, fastmath={"reassoc", "contract"}, error_model="numpy")


@_compiled
def _train(
    features: ndarray,
    labels: ndarray,
    dev_features: ndarray,
    dev_labels: ndarray,
    best_weight: ndarray,
    best_bias: ndarray,
    orders: ndarray,
    batch_size: int,
    patience: int,
    adam: tuple[float, ...],
) -> int:
    """Trains one probe from `best_weight` and `best_bias`, leaves its best there, and returns that epoch."""
    weight, bias = best_weight.copy(), best_bias.copy()
    n_labels, width = weight.shape
    weight_moments = np.zeros((2, weight.size), np.float32)
    bias_moments = np.zeros((2, n_labels), np.float32)
    gradient, bias_gradient = np.empty((n_labels + 2, width), np.float32), np.empty_like(bias)
    errors = np.empty((max(batch_size, len(dev_labels)) + 3, n_labels + 2), np.float32)
    dev_rows = np.arange(len(dev_labels))
    best_loss, best_epoch, step = np.inf, 0, 0
    for epoch in range(1, len(orders) + 1):
        for start in range(0, len(labels), batch_size):
            rows = orders[epoch - 1, start : start + batch_size]
            _products(features, rows, weight, errors)
            _cross_entropy(errors, rows, labels, bias, bias_gradient)
            _weight_gradient(features, rows, errors, gradient)
            step += 1
            _adam(weight.ravel(), gradient.ravel(), weight_moments, step, adam)
            _adam(bias.ravel(), bias_gradient.ravel(), bias_moments, step, adam)
        _products(dev_features, dev_rows, weight, errors)
        loss = _cross_entropy(errors, dev_rows, dev_labels, bias, bias_gradient)
        if loss < best_loss:
            best_loss, best_epoch = loss, epoch
            _copy(weight.ravel(), best_weight.ravel())
            _copy(bias.ravel(), best_bias.ravel())
        elif epoch - best_epoch >= patience:
            break
    return best_epoch


@_compiled
def _products(features: ndarray, rows: ndarray, weight: ndarray, out: ndarray) -> None:
    """out = features[rows] @ weight.T"""
    last_label = len(weight) - 1
    for r in range(0, len(rows), 4):
        x0, x1, x2, x3 = _four_rows(features, rows, r)
        for c in range(0, len(weight), 3):
            u, v, w = weight[c], weight[min(c + 1, last_label)], weight[min(c + 2, last_label)]
            u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = w0 = w1 = w2 = w3 = np.float32(0)
            for k in range(len(u)):
                u0, v0, w0 = u0 + u[k] * x0[k], v0 + v[k] * x0[k], w0 + w[k] * x0[k]
                u1, v1, w1 = u1 + u[k] * x1[k], v1 + v[k] * x1[k], w1 + w[k] * x1[k]
                u2, v2, w2 = u2 + u[k] * x2[k], v2 + v[k] * x2[k], w2 + w[k] * x2[k]
                u3, v3, w3 = u3 + u[k] * x3[k], v3 + v[k] * x3[k], w3 + w[k] * x3[k]
            out[r, c], out[r, c + 1], out[r, c + 2] = u0, v0, w0
            out[r + 1, c], out[r + 1, c + 1], out[r + 1, c + 2] = u1, v1, w1
            out[r + 2, c], out[r + 2, c + 1], out[r + 2, c + 2] = u2, v2, w2
            out[r + 3, c], out[r + 3, c + 1], out[r + 3, c + 2] = u3, v3, w3


@_compiled
def _cross_entropy(values: ndarray, rows: ndarray, labels: ndarray, bias: ndarray, bias_gradient: ndarray) -> float:
    """Returns the mean loss. `values` come as `_products` and leave as its gradient, (softmax - one-hot) / rows."""
    loss, share = 0.0, np.float32(1 / len(rows))
    bias_gradient[:] = 0
    for r in range(len(rows)):
        label, largest, total = labels[rows[r]], np.float32(-np.inf), np.float32(0)
        for c in range(len(bias)):
            values[r, c] += bias[c, 0]
            largest = max(largest, values[r, c])
        loss += largest - values[r, label]
        for c in range(len(bias)):
            values[r, c] = np.exp(values[r, c] - largest)
            total += values[r, c]
        loss += np.log(total)
        values[r, label] -= total
        scale = share / total
        for c in range(len(bias)):
            values[r, c] *= scale
            bias_gradient[c, 0] += values[r, c]
    values[len(rows) : len(rows) + 3] = 0
    return loss / len(rows)


@_compiled
def _weight_gradient(features: ndarray, rows: ndarray, errors: ndarray, out: ndarray) -> None:
    """out = errors.T @ features[rows]"""
    out[:] = 0
    for r in range(0, len(rows), 4):
        x0, x1, x2, x3 = _four_rows(features, rows, r)
        for c in range(0, len(out) - 2, 3):
            u, v, w = out[c], out[c + 1], out[c + 2]
            u0, v0, w0 = errors[r, c], errors[r, c + 1], errors[r, c + 2]
            u1, v1, w1 = errors[r + 1, c], errors[r + 1, c + 1], errors[r + 1, c + 2]
            u2, v2, w2 = errors[r + 2, c], errors[r + 2, c + 1], errors[r + 2, c + 2]
            u3, v3, w3 = errors[r + 3, c], errors[r + 3, c + 1], errors[r + 3, c + 2]
            for k in range(len(u)):
                y0, y1, y2, y3 = x0[k], x1[k], x2[k], x3[k]
                u[k] += u0 * y0 + u1 * y1 + u2 * y2 + u3 * y3
                v[k] += v0 * y0 + v1 * y1 + v2 * y2 + v3 * y3
                w[k] += w0 * y0 + w1 * y1 + w2 * y2 + w3 * y3


@_compiled
def _four_rows(features: ndarray, rows: ndarray, r: int) -> tuple[ndarray, ...]:
    last = len(rows) - 1
    second, third, fourth = rows[min(r + 1, last)], rows[min(r + 2, last)], rows[min(r + 3, last)]
    return features[rows[r]], features[second], features[third], features[fourth]


@_compiled
def _adam(values: ndarray, gradient: ndarray, moments: ndarray, step: int, adam: tuple[float, ...]) -> None:
    rate, beta1, beta2, epsilon = adam
    means, squares = moments[0], moments[1]
    mean_pull, square_pull = np.float32(1 - beta1), np.float32(1 - beta2)
    size, unbias = np.float32(rate / (1 - beta1**step)), np.float32((1 - beta2**step) ** -0.5)
    for k in range(len(values)):
        mean = means[k] + mean_pull * (gradient[k] - means[k])
        square = squares[k] + square_pull * (gradient[k] * gradient[k] - squares[k])
        means[k], squares[k] = mean, square
        values[k] -= size * mean / (np.sqrt(square) * unbias + np.float32(epsilon))


@_compiled
def _copy(source: ndarray, target: ndarray) -> None:
    """Copies in a loop, since numba's slice assignment is many times slower, to compile and to run."""
    for k in range(len(source)):
        target[k] = source[k]
