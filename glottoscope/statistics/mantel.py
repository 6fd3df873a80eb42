"""The Mantel test: pairs that share a language are not independent, so whole languages are permuted."""

import numpy as np

from glottoscope.statistics.permutations import p_value, permuted_pairs


def mantel_p(
    reference: np.ndarray, a: np.ndarray, b: np.ndarray, distances: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """Returns one-sided p-values of Pearson's r between `reference[a, b]` and each column of `distances`.

    `reference` is (languages, languages), `distances` is (pairs, layers), and `orders` is from `permutations`.
    A NaN in either of the first two drops that pair, from the observed r and from each permuted one.
    """
    y = distances - _mean(distances)
    has_y, y = np.isfinite(y).astype(np.float64), np.nan_to_num(y, copy=False)
    has_y = has_y[:, :1] if (has_y == has_y[:, :1]).all() else has_y  # nearly always, all layers have the same pairs
    of_y = np.hstack([y, y * y, has_y])
    whole, n_layers = of_y.sum(axis=0), y.shape[1]
    blocks = []
    for x in permuted_pairs(reference - _mean(reference.ravel()), a, b, orders):
        sums_y = whole[None]
        if (lacks_x := np.isnan(x)).any():
            sums_y, x[lacks_x] = ~lacks_x @ of_y, 0
        sum_y, squares_y, n = np.split(sums_y, [n_layers, 2 * n_layers], 1)
        products, sum_x, squares_x = x @ y, x @ has_y, np.square(x, out=x) @ has_y
        with np.errstate(invalid="ignore", divide="ignore"):
            spread_x, spread_y = _spread(sum_x, squares_x, n), _spread(sum_y, squares_y, n)
            blocks.append((products - sum_x * sum_y / n) / np.sqrt(spread_x * spread_y))
    return p_value(np.vstack(blocks))


def _spread(total: np.ndarray, squares: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Returns the sum of squares around the mean, or NaN where that is only rounding."""
    spread = squares - total**2 / n
    return np.where(spread > 1e-12 * squares, spread, np.nan)


def _mean(values: np.ndarray) -> np.ndarray:
    """Returns each column's mean, which is subtracted only to keep digits: r does not depend on it."""
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
