"""Under no effect, p < 0.05 about one time in twenty; a planted effect is found; intervals cover."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit

from glottoscope.statistics.bootstrap import interval, resampled_ratio
from glottoscope.statistics.mantel import mantel_p
from glottoscope.statistics.permutations import permutations

SEEDS = range(200)


def simulated_mantel(seed, effect, fixed=None):
    draw = np.random.default_rng(seed)
    places = draw.normal(size=(13, 2))
    moved = effect * places + draw.normal(size=(13, 2))
    a, b = np.triu_indices(13, 1) if fixed is None else (np.zeros(12, int), np.arange(1, 13))
    reference, distances = cdist(places, places), cdist(moved, moved)[a, b]
    p_mantel = mantel_p(reference, a, b, distances[:, None], permutations(13, fixed))[0]
    return p_mantel, stats.pearsonr(reference[a, b], distances).pvalue


@pytest.mark.parametrize("fixed", [None, 0], ids=["matrix", "row"])
def test_mantel_is_calibrated(fixed):
    mantel, pearson = np.transpose([simulated_mantel(seed, 0, fixed) for seed in SEEDS])
    assert 0.01 <= np.mean(mantel < 0.05) <= 0.09
    if fixed is None:
        assert np.mean(pearson < 0.05) > 0.1, "which is why p_pearson is not enough"


def test_mantel_finds_a_planted_effect():
    assert max(simulated_mantel(seed, 3)[0] for seed in range(20)) < 0.01


def test_intervals_cover_when_questions_differ_in_difficulty():
    draw = np.random.default_rng(0)
    right = draw.binomial(20, expit(draw.normal(0, 1.5, (400, 150))))
    low, high = interval(resampled_ratio(right, np.full(right.shape, 20)), 150)
    assert 0.91 <= np.mean((low <= 0.5) & (high >= 0.5)) <= 0.98
