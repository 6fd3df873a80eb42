"""Intervals over languages: a correlation is computed again without each language in turn."""

import numpy as np
from scipy import sparse, special

from glottoscope.statistics.pairs import Pairs
from glottoscope.statistics.partial import NEGLIGIBLE, control_basis, correlation, standardised

_MIN_LANGUAGES = 5


def left_out_correlations(pairs: Pairs) -> dict[str, np.ndarray]:
    """`r` and `r_partial` of `Pairs.complete`, each shaped (1 + languages, layers). Row 0 leaves nothing out.

    A language's two scripts leave together. In a row or column, its own language always stays.
    """
    basis, x, y = control_basis(pairs), standardised(pairs.typology)[:, None], standardised(pairs.distances)
    a, b = pairs.twins[pairs.a], pairs.twins[pairs.b]
    languages = np.setdiff1d(np.union1d(a, b), [] if pairs.fixed is None else [pairs.twins[pairs.fixed]])
    has_language = sparse.csr_array((languages[:, None] == a) | (languages[:, None] == b), dtype=float)

    def sums(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        products = (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
        total = products.sum(axis=0)
        return np.vstack([total, total - has_language @ products]).reshape(-1, left.shape[1], right.shape[1])

    ones = np.ones_like(x)
    xy, xx, yy = sums(x, y)[:, 0], sums(x, x)[:, 0], sums(ones, y * y)[:, 0]
    found = {}
    for metric, regressors in (("r", ones), ("r_partial", basis)):
        inverse = np.linalg.pinv(sums(regressors, regressors), rtol=NEGLIGIBLE, hermitian=True)
        on_x, on_y = sums(regressors, x), sums(regressors, y)
        slopes_x, slopes_y = inverse @ on_x, inverse @ on_y
        found[metric] = correlation(
            xy - (on_x * slopes_y).sum(axis=1), xx - (on_x * slopes_x).sum(axis=1), yy - (on_y * slopes_y).sum(axis=1)
        )
    return found


def interval(estimates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The 95% interval of each column of (1 + languages, figures), from Student's t and the jackknife's variance."""
    n = len(estimates) - 1
    if n < _MIN_LANGUAGES:
        return np.full(estimates.shape[1:], np.nan), np.full(estimates.shape[1:], np.nan)
    reach = special.stdtrit(n - 1, 0.975) * np.sqrt((n - 1) * estimates[1:].var(axis=0))
    return estimates[0] - reach, estimates[0] + reach


def correlation_interval(r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same on Fisher's z scale, which keeps it between -1 and 1."""
    low, high = interval(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)))
    return np.tanh(low), np.tanh(high)
