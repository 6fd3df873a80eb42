"""The genus lift asks whether a right answer carries over within a genus more than accuracy and difficulty explain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import orth

from glottoscope.statistics.bootstrap import interval, question_weights, ratio
from glottoscope.statistics.excess import LANGUAGES_FOR_A_PARABOLA, as_excess, pair_excess
from glottoscope.statistics.grids import membership
from glottoscope.statistics.permutations import p_value, permutations

_ROUNDING = 1e-9
# The polynomial only approximates how a question's rate follows accuracy. What it leaves is lost in the noise of a few
# languages, but many could detect it. So among many, the test is for a lift above this margin.
_MARGIN, _MANY_LANGUAGES = 0.001, 20
# Where the controls explain nearly all of which pairs are relatives, a partial lift would be noise.
_MIN_UNEXPLAINED = 0.05


class Lift(NamedTuple):
    value: float = np.nan
    p: float = np.nan  # one-sided, from shuffles of the genera among the languages
    low: float = np.nan  # the 95% interval over questions
    high: float = np.nan
    partial: float = np.nan  # once the controls are allowed for


def genus_lift(
    verdicts: np.ndarray, languages: np.ndarray, genera: np.ndarray, controls: Sequence[np.ndarray] = ()
) -> Lift:
    """Returns the lift: the excess per trial within genera, less that between them.

    `verdicts` is (codes, questions), with 1, 0, or -1 for none. Each of the `controls` is (languages, languages), and
    says how much two languages share of something else.

    All is NaN where the excess cannot tell the genera apart: with under five languages, with no relatives, or with
    under two languages outside the largest genus. The p-value and the interval need seven languages: with fewer, the
    fit is a straight line, which finds false lifts. Seven also have over 20 distinct shuffles, so p can be below 0.05.
    """
    own_genera = genera[np.unique(languages, return_index=True)[1]]
    is_kin = _shuffled_kin(own_genera)
    kin = sparse.csr_array(is_kin, dtype=np.float64)
    (sums, squares), (by_pair, trials) = np.zeros((2, len(is_kin))), np.zeros((2, is_kin.shape[1]))
    by_question: list[float] = []
    for excess, own_trials in pair_excess(verdicts, languages):
        within = kin @ excess
        sums += within.sum(axis=1)
        squares += np.square(within).sum(axis=1)
        by_question.extend(within[0])
        by_pair += excess.sum(axis=1)
        trials += own_trials
    trials_within, trials_between = trials[is_kin[0]].sum(), trials[~is_kin[0]].sum()
    if not trials_within or not trials_between or squares[0] < _ROUNDING:
        return Lift()

    # The excess of all pairs sums to 0, so that between genera is minus that within them.
    per_trial = 1 / trials_within + 1 / trials_between
    lift = sums[0] * per_trial
    # Whatever two languages share shows most if they are alike in accuracy, as relatives are. Hence the last term.
    by_gap = sum(controls) * _squared_gaps(verdicts, languages)
    shared = np.array([own_genera[:, None] == own_genera, *controls, by_gap], dtype=float)
    partial = _partial_sum(by_pair, as_excess(shared, verdicts, languages)) * per_trial
    if len(own_genera) < LANGUAGES_FOR_A_PARABOLA:
        return Lift(_rounded(lift), partial=_rounded(partial))

    low, high = interval((question_weights(len(by_question)) @ by_question)[:, None] * per_trial, len(by_question))
    if len(own_genera) >= _MANY_LANGUAGES:
        sums[0] -= _MARGIN / per_trial
    # Dividing by the spread over questions makes shuffles comparable. They differ in how noisy their pairs are, and in
    # how much of a genus the fit on accuracy has taken away.
    p = p_value(sums / np.sqrt(squares + _ROUNDING))
    return Lift(_rounded(lift), float(p), _rounded(low[0]), _rounded(high[0]), _rounded(partial))


def _squared_gaps(verdicts: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """Returns the squared difference in accuracy of each two languages."""
    _, members = membership(languages)
    accuracy = np.nan_to_num(ratio(members @ (verdicts == 1).sum(axis=1), members @ (verdicts >= 0).sum(axis=1)))
    return np.square(accuracy[:, None] - accuracy)


def _partial_sum(excess: np.ndarray, terms: np.ndarray) -> float:
    """Returns the excess within genera that a regression on `terms` credits to the first of them, which is kinship."""
    kin, controls = terms[:, 0], terms[:, 1:]
    # A control that all pairs share equally is only rounding by now.
    basis = orth(controls[:, np.square(controls).sum(axis=0) > _ROUNDING], rcond=1e-6)
    own = kin - basis @ (basis.T @ kin)
    return own @ excess * (kin @ kin) / (own @ own) if own @ own > _MIN_UNEXPLAINED * (kin @ kin) else np.nan


def _rounded(value: float) -> float:
    return round(float(value), 9) + 0.0


def _shuffled_kin(genera: np.ndarray) -> np.ndarray:
    """Returns which pairs share a genus, shaped (distinct shuffles, pairs). Row 0 has the true genera."""
    shuffled = np.unique(genera, return_inverse=True)[1].astype(np.int16)[permutations(len(genera))]
    a, b = np.triu_indices(len(genera), 1)
    return np.array(list({row.tobytes(): row for row in shuffled.take(a, axis=1) == shuffled.take(b, axis=1)}.values()))
