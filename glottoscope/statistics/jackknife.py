"""Intervals and tests over languages come from a jackknife: a correlation is computed without each language in turn."""

import numpy as np
from scipy import special

from glottoscope.statistics.pairs import Pairs

NEGLIGIBLE = 1e-10  # a share of the variance that is only rounding
_MIN_LANGUAGES = 5


def standardised(values: np.ndarray) -> np.ndarray:
    """Returns each column with mean 0 and length 1, or all 0 if it is constant."""
    centered = values - values.mean(axis=0)
    varies = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
    return centered * varies / np.where(varies, np.linalg.norm(centered, axis=0), 1)


def left_out_raw_correlations(pairs: Pairs) -> np.ndarray:
    """Returns Pearson's r with typology, as `left_out_correlations` shapes it."""
    x, y = standardised(pairs.typology[:, None]), standardised(pairs.distances)
    return left_out_correlations(pairs, x, y, np.ones_like(x))


def left_out_correlations(pairs: Pairs, x: np.ndarray, y: np.ndarray, regressors: np.ndarray) -> np.ndarray:
    """Returns r between the residuals of `x` and of each column of `y`, shaped (1 + languages, columns of `y`).

    The three arrays have a row for each of `Pairs.complete`, and `x` and `y` are `standardised`. Row 0 leaves nothing
    out. A language's two scripts leave together, and the `fixed` language always stays. Without variance, r is NaN.
    """

    def sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        products = (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
        total = products.sum(axis=0)
        return np.vstack([total, total - pairs.by_language @ products]).reshape(-1, left.shape[1], right.shape[1])

    inverse = np.linalg.pinv(sums(regressors, regressors), rtol=NEGLIGIBLE, hermitian=True)
    on_x, on_y = sums(regressors, x), sums(regressors, y)
    slopes_x, slopes_y = inverse @ on_x, inverse @ on_y
    xy = sums(x, y)[:, 0] - (on_x * slopes_y).sum(axis=1)
    xx = sums(x, x)[:, 0] - (on_x * slopes_x).sum(axis=1)
    yy = sums(np.ones_like(x), y * y)[:, 0] - (on_y * slopes_y).sum(axis=1)
    is_defined = (xx > NEGLIGIBLE) & (yy > NEGLIGIBLE)
    return np.clip(xy / np.sqrt(np.where(is_defined, xx * yy, np.nan)), -1, 1)


def interval(estimates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the 95% interval of each column of (1 + languages, figures), from Student's t."""
    reach = special.stdtrit(len(estimates) - 2, 0.975) * np.sqrt(variance(estimates))
    return estimates[0] - reach, estimates[0] + reach


def correlation_interval(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the `interval` on Fisher's z scale, which keeps it between -1 and 1."""
    low, high = interval(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)))
    return np.tanh(low), np.tanh(high)


def variance(estimates: np.ndarray) -> np.ndarray:
    """Returns the jackknife's variance of each column of (1 + languages, figures); NaN with too few languages."""
    n = len(estimates) - 1
    if n < _MIN_LANGUAGES:
        return np.full(estimates.shape[1:], np.nan)
    return (n - 1) * estimates[1:].var(axis=0)
