"""The genus lift asks whether a right answer carries over within a genus more than accuracy and difficulty explain."""

import numpy as np
from scipy import sparse

from glottoscope.statistics.excess import LANGUAGES_FOR_A_PARABOLA, pair_excess
from glottoscope.statistics.permutations import p_value, permutations

_ROUNDING = 1e-9
# The polynomial only approximates how a question's rate follows accuracy. What it leaves is lost in the noise of a few
# languages, but many could detect it. So among many, the test is for a lift above this margin.
_MARGIN, _MANY_LANGUAGES = 0.001, 20


def genus_lift(verdicts: np.ndarray, languages: np.ndarray, genera: np.ndarray) -> tuple[float, float]:
    """Returns the lift and its one-sided p-value.

    `verdicts` is (codes, questions), with 1, 0, or -1 for none. The lift is the excess per trial within genera, less
    that between them. The test shuffles the genera among the languages.

    Both are NaN where the excess cannot tell the genera apart: with under five languages, with no relatives, or with
    under two languages outside the largest genus. The p-value needs seven languages: with fewer, the fit is a straight
    line, which finds false lifts. Seven also have over 20 distinct shuffles, so that p can be below 0.05.
    """
    is_kin = _shuffled_kin(genera[np.unique(languages, return_index=True)[1]])
    kin = sparse.csr_array(is_kin, dtype=np.float64)
    sums, squares, trials = np.zeros(len(is_kin)), np.zeros(len(is_kin)), np.zeros(is_kin.shape[1])
    for excess, own_trials in pair_excess(verdicts, languages):
        within = kin @ excess
        sums += within.sum(axis=1)
        squares += np.square(within).sum(axis=1)
        trials += own_trials
    trials_within, trials_between = trials[is_kin[0]].sum(), trials[~is_kin[0]].sum()
    if not trials_within or not trials_between or squares[0] < _ROUNDING:
        return np.nan, np.nan

    # The excess of all pairs sums to 0, so that between genera is minus that within them.
    per_trial = 1 / trials_within + 1 / trials_between
    lift = sums[0] * per_trial
    n_languages = len(set(languages))
    if n_languages >= _MANY_LANGUAGES:
        sums[0] -= _MARGIN / per_trial
    # Dividing by the spread over questions makes shuffles comparable. They differ in how noisy their pairs are, and in
    # how much of a genus the fit on accuracy has taken away.
    p = p_value(sums / np.sqrt(squares + _ROUNDING)) if n_languages >= LANGUAGES_FOR_A_PARABOLA else np.nan
    return round(float(lift), 9) + 0.0, float(p)


def _shuffled_kin(genera: np.ndarray) -> np.ndarray:
    """Returns which pairs share a genus, shaped (distinct shuffles, pairs). Row 0 has the true genera."""
    shuffled = np.unique(genera, return_inverse=True)[1].astype(np.int16)[permutations(len(genera))]
    a, b = np.triu_indices(len(genera), 1)
    return np.array(list({row.tobytes(): row for row in shuffled.take(a, axis=1) == shuffled.take(b, axis=1)}.values()))
