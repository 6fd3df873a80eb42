"""r between the model's distance and typology once the surface controls are regressed out of both, and its test."""

import numpy as np
from scipy.linalg import orth

from glottoscope.statistics.pairs import Pairs
from glottoscope.statistics.permutations import p_value, permuted_pairs

MIN_DEGREES_OF_FREEDOM = 8
NEGLIGIBLE = 1e-10  # a share of the variance that is only rounding


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and length 1, or all 0 if it is constant."""
    centered = values - values.mean(axis=0)
    varies = np.ptp(values, axis=0) > 1e-12 * np.abs(values).max(axis=0)
    return centered * varies / np.where(varies, np.linalg.norm(centered, axis=0), 1)


def control_basis(pairs: Pairs) -> np.ndarray:
    """Orthonormal columns that span the intercept and the controls; a constant or collinear control adds none."""
    intercept = np.full(len(pairs.a), len(pairs.a) ** -0.5)
    return orth(np.column_stack([intercept, standardised(pairs.controls)]), rcond=NEGLIGIBLE**0.5)


def partial_r_and_p(pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """For each layer of `Pairs.complete`; the p-value is one-sided.

    The test permutes whole languages in the matrix of typology's residuals, and regresses on the controls again
    (double semi-partialling: Dekker, Krackhardt and Snijders 2007). Typology itself cannot be permuted, since it goes
    with the controls.
    """
    basis = control_basis(pairs)
    x, y = (own - basis @ (basis.T @ own) for own in map(standardised, (pairs.typology, pairs.distances)))
    if pairs.count_unordered() - basis.shape[1] < MIN_DEGREES_OF_FREEDOM:
        return np.full(y.shape[1], np.nan), np.full(y.shape[1], np.nan)

    # A pair that is not among these stays at 0, the mean of the residuals.
    residuals = np.zeros_like(pairs.reference)
    residuals[pairs.b, pairs.a] = x
    residuals[pairs.a, pairs.b] = x
    both, sums = np.hstack([y, basis]), []
    for permuted in permuted_pairs(residuals, pairs.a, pairs.b, pairs.orders):
        sums.append(np.column_stack([permuted @ both, np.einsum("ij,ij->i", permuted, permuted)]))
    products, along_basis, squares = np.split(np.vstack(sums), [y.shape[1], both.shape[1]], axis=1)
    r = correlation(products, squares - np.square(along_basis).sum(axis=1, keepdims=True), np.square(y).sum(axis=0))
    return r[0], p_value(r)


def correlation(products: np.ndarray, spread_x: np.ndarray, spread_y: np.ndarray) -> np.ndarray:
    """From the sums of products and of squares of `standardised` values' residuals; NaN if either has no variance."""
    is_defined = (spread_x > NEGLIGIBLE) & (spread_y > NEGLIGIBLE)
    r = products / np.sqrt(np.where(is_defined, spread_x * spread_y, np.nan))
    return np.clip(r, -1, 1)
