"""Does a correct answer carry over within a genus more than accuracy and difficulty explain?"""

import numpy as np
from scipy.special import expit

from glottoscope.statistics.grids import membership
from glottoscope.statistics.permutations import p_value, permutations

# Keeps the fit finite for a question that all languages get right, or none.
_RIDGE = 0.01


def genus_lift(
    verdicts: np.ndarray, expected: np.ndarray, languages: np.ndarray, genera: np.ndarray
) -> tuple[float, float]:
    """The lift and its one-sided p-value; NaN unless some languages share a genus and some do not.

    `verdicts` is (codes, questions): 1, 0, or -1 for none. `expected` is those cells of `fit_rasch`. The
    covariance of two codes' residuals is how much more often both are right than it expects, and dividing by
    the correct answers of the source makes that a difference in carry-over probability. The lift is this excess
    within genera less the excess between them. The test shuffles genera among languages.
    """
    genus_of = np.unique(genera, return_inverse=True)[1][np.unique(languages, return_index=True)[1]]
    a, b = np.triu_indices(len(genus_of), 1)
    centered, variance, trials = pair_excess(verdicts, expected, languages)
    is_kin = genus_of[a] == genus_of[b]
    if not trials[is_kin].sum() or not trials[~is_kin].sum():
        return np.nan, np.nan
    lift = centered[is_kin].sum() / trials[is_kin].sum() - centered[~is_kin].sum() / trials[~is_kin].sum()

    # Languages differ in accuracy, and so in how noisy their residuals are. Dividing by the standard deviation
    # makes shuffles comparable.
    shuffled = genus_of[permutations(len(genus_of))].astype(np.int16)
    totals = (shuffled[:, a] == shuffled[:, b]) @ np.column_stack([centered, variance])
    statistic = totals[:, 0] / np.sqrt(np.maximum(totals[:, 1] * (1 - totals[:, 1] / variance.sum()), 1e-300))
    return round(float(lift), 12), float(p_value(statistic))


def pair_excess(verdicts: np.ndarray, expected: np.ndarray, languages: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each pair of the sorted languages, in both directions together: the excess, its variance, and the trials."""
    distinct, by_language = membership(languages)
    a, b = np.triu_indices(len(distinct), 1)
    is_right, is_scored = (verdicts == 1).astype(np.float64), (verdicts >= 0).astype(np.float64)
    residual, noise = by_language @ (is_right - expected), by_language @ (expected * (1 - expected) * is_scored)
    trials = (by_language @ is_right) @ (by_language @ is_scored).T
    excess, variance = 2 * (residual @ residual.T)[a, b], (noise @ noise.T)[a, b]
    # The fit pulls each covariance down, in proportion to its variance.
    pull = variance * excess.sum() / variance.sum() if variance.any() else 0
    return excess - pull, variance, (trials + trials.T)[a, b]


def fit_rasch(verdicts: np.ndarray) -> np.ndarray:
    """P(right) = logistic(ability of the code + ease of the question), by damped Newton steps; 0 if unscored.

    Give it every code, not only those above a threshold: a few codes say little about a question's difficulty.
    """
    is_right, is_scored = verdicts == 1, verdicts >= 0
    effects = [np.zeros((len(is_right), 1)), np.zeros((1, is_right.shape[1]))]
    for _ in range(200):
        largest = 0.0
        for axis, effect in zip((1, 0), effects, strict=True):
            expected = expit(effects[0] + effects[1]) * is_scored
            slope = (is_right - expected).sum(axis=axis, keepdims=True) - _RIDGE * effect
            step = slope / ((expected * (1 - expected)).sum(axis=axis, keepdims=True) + _RIDGE)
            effect += np.clip(step, -1, 1)
            largest = max(largest, np.abs(step).max())
        if largest < 1e-3:
            break
    return expit(effects[0] + effects[1]) * is_scored
