"""The excess of two languages is how much more often both are right than their accuracies and the question explain."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.linalg import orth

from glottoscope.statistics.bootstrap import ratio
from glottoscope.statistics.grids import membership

# Too low a degree leaves a false excess that many languages can detect. Too high a one hides a true excess among few.
# A parabola and each language's own noise explain any verdicts of six languages, and a straight line any of four.
LANGUAGES_FOR_A_PARABOLA = 7
_DEGREES = {30: 4, 20: 3, LANGUAGES_FOR_A_PARABOLA: 2, 0: 1}  # by the fewest languages
_BLOCK_VALUES = 2**21


def pair_excess(verdicts: np.ndarray, languages: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yields the excess, shaped (pairs, questions), and the trials, shaped (pairs,), for a few questions at a time.

    `verdicts` is (codes, questions), with 1, 0, or -1 for none. The pairs are the upper triangle of the sorted
    `languages`, and count both directions. A trial is a right answer in one language that is scored in the other.
    A language's verdict is the mean of its codes' verdicts.

    Each question's verdicts are fitted by a polynomial in the codes' accuracies. So weak languages may guess, and
    may find other questions easy than strong ones do. The excess is the product of two languages' residuals.
    """
    a, b = np.triu_indices(len(set(languages)), 1)
    for residuals, to_residuals, trials in _fits(verdicts, languages):
        yield 2 * _less_noise(residuals[:, :, None] * residuals[:, None], to_residuals)[:, a, b].T, trials[a, b]


def summed_excess(verdicts: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """Returns the excess and the trials of `pair_excess` over all questions, shaped (2, pairs)."""
    a, b = np.triu_indices(len(set(languages)), 1)
    sums = np.zeros((2, len(a)))
    for residuals, to_residuals, trials in _fits(verdicts, languages):
        # `_less_noise` is linear, so it is needed once for the sum of the questions, and not for each.
        sums += 2 * _less_noise((residuals.T @ residuals)[None], to_residuals)[0, a, b], trials[a, b]
    return sums


def _fits(verdicts: np.ndarray, languages: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yields, for a few questions at a time, the residuals, the matrix that made them, and each two languages' trials.

    The residuals are shaped (questions, languages), and the other two (languages, languages).
    """
    distinct, by_language = membership(languages)
    n = len(distinct)
    is_right, is_scored = verdicts == 1, verdicts >= 0
    powers = _powers(verdicts, n)

    for questions in _scored_alike(is_scored, max(1, _BLOCK_VALUES // n**2)):
        members = by_language * is_scored[:, questions[0]]
        is_present = members.any(axis=1)
        # The fit leaves m dimensions. Their m (m + 1) / 2 products must outnumber the languages' own variances.
        m = max(is_present.sum() - powers.shape[1], 0)
        if m * (m + 1) / 2 <= is_present.sum():
            continue
        means = np.nan_to_num(ratio(members, members.sum(axis=1, keepdims=True)))
        right, basis = means @ is_right[:, questions], orth(means @ powers)
        to_residuals = np.diag(is_present) - basis @ basis.T
        trials = np.outer(right.sum(axis=1), is_present)
        yield (to_residuals @ right).T, to_residuals, trials + trials.T


def as_excess(shared: np.ndarray, verdicts: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """Returns what the fit of `pair_excess` would leave of each kind of sharing, shaped (pairs, kinds).

    `shared` is (kinds, languages, languages): covariances of verdicts, such as 1 for the pairs with one script. The fit
    takes away part of each, so the excess is to be regressed on what is left, and not on `shared` itself.
    """
    _, by_language = membership(languages)
    n = len(by_language)
    basis = orth(by_language / by_language.sum(axis=1, keepdims=True) @ _powers(verdicts, n))
    to_residuals = np.eye(n) - basis @ basis.T
    a, b = np.triu_indices(n, 1)
    return _less_noise(to_residuals @ shared @ to_residuals, to_residuals)[:, a, b].T


def _powers(verdicts: np.ndarray, n_languages: int) -> np.ndarray:
    """Returns the powers of each code's accuracy that a question is fitted by, shaped (codes, 1 + degree)."""
    accuracy = np.nan_to_num(ratio((verdicts == 1).sum(axis=1), (verdicts >= 0).sum(axis=1)))
    degree = next(degree for fewest, degree in _DEGREES.items() if n_languages >= fewest)
    return np.vander(accuracy - accuracy.mean(), degree + 1)


def _scored_alike(is_scored: np.ndarray, most: int) -> Iterator[list[int]]:
    """Yields groups of at most `most` questions that have verdicts under the same codes, and so share one fit."""
    groups = defaultdict(list)
    for question, column in enumerate(is_scored.T):
        groups[column.tobytes()].append(question)
    for questions in groups.values():
        yield from (questions[start : start + most] for start in range(0, len(questions), most))


def _less_noise(products: np.ndarray, to_residuals: np.ndarray) -> np.ndarray:
    """Returns the products of residuals, shaped (questions, languages, languages), with mean 0 if nothing is shared.

    The fit M spreads each language's noise to those of like accuracy: noise of variances d gives the residuals a
    covariance of M diag(d) M. That is estimated and taken off, with d from (M ∘ M) d = residuals² (Hartley, Rao and
    Kiefer 1969). The ridge only settles the entries of d that the data leave open, as for an absent language.
    """
    squares = products.diagonal(axis1=1, axis2=2).T
    noise = np.linalg.solve(to_residuals**2 + 1e-10 * np.eye(len(to_residuals)), squares).T
    return products - (to_residuals * noise[:, None]) @ to_residuals
