"""The Mantel test: pairs that share a language are not independent, so whole languages are permuted."""

import numpy as np

from glottoscope.statistics.permutations import p_value


def mantel_p(
    reference: np.ndarray, a: np.ndarray, b: np.ndarray, distances: np.ndarray, orders: np.ndarray
) -> np.ndarray:
    """One-sided p-values of Pearson's r between `reference[a, b]` and each column of `distances`.

    `reference` is (languages, languages), `distances` is (pairs, layers), and `orders` is from `permutations`.
    A NaN in either of the first two drops that pair, from the observed r and from each permuted one.
    """
    x = (reference - _mean(reference.ravel())).ravel()[orders[:, a] * len(reference) + orders[:, b]]
    y = distances - _mean(distances)
    has_x, has_y = np.isfinite(x).astype(np.float64), np.isfinite(y).astype(np.float64)
    x, y = np.nan_to_num(x, copy=False), np.nan_to_num(y, copy=False)

    with np.errstate(invalid="ignore", divide="ignore"):
        n, sum_x, sum_y = has_x @ has_y, x @ has_y, has_x @ y
        squares_x, squares_y = (x * x) @ has_y, has_x @ (y * y)
        spread_x, spread_y = squares_x - sum_x**2 / n, squares_y - sum_y**2 / n
        r = (x @ y - sum_x * sum_y / n) / np.sqrt(spread_x * spread_y)
    is_defined = (spread_x > 1e-12 * squares_x) & (spread_y > 1e-12 * squares_y)
    return p_value(np.where(is_defined, r, np.nan))


def _mean(values: np.ndarray) -> np.ndarray:
    """Subtracted only to keep digits: r does not depend on it."""
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
