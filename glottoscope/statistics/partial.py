"""The partial r is that between a model's distance and typology, once the surface controls are regressed out."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.linalg import orth

from glottoscope.statistics.jackknife import (
    NEGLIGIBLE,
    correlation_interval,
    left_out_correlations,
    standardised,
    variance,
)
from glottoscope.statistics.pairs import Pairs

_MIN_DEGREES_OF_FREEDOM = 8
# The controls only approximate what the texts give, so random weights keep a partial r of about this size. Among 200
# languages, that would be significantly above 0.
_MARGIN = 0.03
# Among fewer, the ten terms of a curved fit and one for each language would take much of the pairs' evidence.
_MANY_LANGUAGES = 20


class _Fit(NamedTuple):
    """Typology and the model's distances are to be regressed on `basis`. Each has a row for each pair."""

    x: np.ndarray  # (pairs, 1)
    y: np.ndarray  # (pairs, layers)
    basis: np.ndarray  # (pairs, terms), orthonormal
    r: np.ndarray  # (1 + languages left out, layers)


def partial_statistics(pairs: Pairs) -> dict[str, np.ndarray]:
    """Returns the partial r, its interval and its p-value, for each layer of `Pairs.complete`."""
    return tested_partial_correlations(pairs)[1]


def tested_partial_correlations(pairs: Pairs) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Returns both `left_out_partial_correlations` and `partial_statistics`, from one fit."""
    fits = _fits(pairs)
    r = _lowest(fits)
    p = np.max([_p_value(pairs, fit) for fit in fits], axis=0)
    # Where either fit has no r without some language, that language alone decides the figure.
    low, high = np.where(np.isnan(p), np.nan, correlation_interval(r))
    figures = {"r_partial": r[0].round(10), "r_partial_low": low.round(10), "r_partial_high": high.round(10)}
    return r, figures | {"p_partial": p}


def left_out_partial_correlations(pairs: Pairs) -> np.ndarray:
    """Returns the partial r as `left_out_correlations` shapes it. It is NaN with too few pairs."""
    return _lowest(_fits(pairs))


def _fits(pairs: Pairs) -> list[_Fit]:
    """Returns the plain fit, which is linear in the controls, and where it is needed the flexible one too.

    The flexible fit has a term for each language: one that is cut into bytes lies far from all others, and one's gold
    trees lie near those of any random model. A directed signal always gets it. Among many languages every signal
    does, with the controls' squares and products too. A row or column takes the terms from its whole matrix.
    """

    def fit(x: np.ndarray, y: np.ndarray, terms: np.ndarray) -> _Fit:
        basis = _basis(terms)
        r = left_out_correlations(pairs, x, y, basis)
        is_defined = pairs.count_unordered() - basis.shape[1] >= _MIN_DEGREES_OF_FREEDOM
        return _Fit(x, y, basis, np.where(is_defined, r, np.nan))

    x, y, controls = map(standardised, (pairs.typology[:, None], pairs.distances, pairs.controls))
    plain, has_many = fit(x, y, controls), pairs.count_languages() >= _MANY_LANGUAGES
    if pairs.net_distances is not None:
        return [plain, fit(x, standardised(pairs.net_distances), controls)]
    # A study's own distances may be known for so few pairs that the languages' terms would use them up.
    if not (has_many or pairs.is_directed) or len(pairs.a) <= 3 * pairs.count_languages():
        return [plain]
    if has_many:
        first, second = np.triu_indices(controls.shape[1])
        controls = np.hstack([controls, standardised(controls[:, first] * controls[:, second])])
    net = _less_language_terms(pairs, np.hstack([x, y, controls]))
    return [plain, fit(*np.hsplit(net, [1, 1 + y.shape[1]]))]


def _lowest(fits: list[_Fit]) -> np.ndarray:
    """Returns, at each layer, the lower of the fits' r. Either fit can leave a link that the other explains."""
    r = np.array([fit.r for fit in fits])
    return np.take_along_axis(r, r[:, :1].argmin(axis=0)[None], axis=0)[0]


def _p_value(pairs: Pairs, fit: _Fit) -> np.ndarray:
    """Returns the one-sided p-value for an r above `_MARGIN`, from Student's t over languages.

    A permutation of the languages would take all pairs to be equally noisy. Those that share a script or many subwords
    are not, and such a test finds too much in random models.
    """
    whole = variance(fit.r)
    spread = np.sqrt(np.maximum(whole - _counted_twice(pairs, fit), whole / 2))
    with np.errstate(divide="ignore"):
        return special.stdtr(len(fit.r) - 2, (_MARGIN - fit.r[0]) / spread)


def _counted_twice(pairs: Pairs, fit: _Fit) -> np.ndarray:
    """Returns the variance of r that is the pairs' own. The jackknife meets it with each of a pair's two languages.

    It is the sum of the squared changes in r without each pair (Cameron and Miller 2014, on dyadic data).
    """
    x, y = (standardised(own - fit.basis @ (fit.basis.T @ own)) for own in (fit.x, fit.y))
    leverage = np.square(fit.basis).sum(axis=1, keepdims=True)
    changes = (x * y - fit.r[0] * (x * x + y * y) / 2) / np.maximum(1 - leverage, NEGLIGIBLE**0.5)
    # Both directions of a pair leave together, as do its languages' scripts. The fixed language never leaves.
    first, second = np.sort([pairs.twins[pairs.a], pairs.twins[pairs.b]], axis=0)
    fixed = -1 if pairs.fixed is None else pairs.twins[pairs.fixed]
    is_twice = (first != fixed) & (second != fixed)
    pair = np.unique(first * len(pairs.languages) + second, return_inverse=True)[1]
    by_pair = sparse.csc_array((is_twice * 1.0, pair, np.arange(len(pair) + 1)))
    return np.square(by_pair @ changes).sum(axis=0)


def _basis(terms: np.ndarray) -> np.ndarray:
    """Returns orthonormal columns that span the intercept and the terms. A constant or collinear term adds none."""
    return orth(np.column_stack([np.full(len(terms), len(terms) ** -0.5), terms]), rcond=NEGLIGIBLE**0.5)


def _less_language_terms(pairs: Pairs, values: np.ndarray) -> np.ndarray:
    """Returns each column less its fit on a term for each language. A directed signal has a term for each role."""
    n = len(pairs.languages)
    rows, columns = np.tile(np.arange(len(values)), 2), np.concatenate([pairs.a, pairs.b + n * pairs.is_directed])
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    inverse = np.linalg.pinv((design.T @ design).toarray(), rtol=NEGLIGIBLE, hermitian=True)
    return values - design @ (inverse @ (design.T @ values))
