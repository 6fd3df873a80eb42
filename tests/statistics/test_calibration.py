"""Under no effect, p < 0.05 about one time in twenty; a planted effect is found; intervals cover."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit

from glottoscope.statistics.bootstrap import interval, resampled_ratio
from glottoscope.statistics.lift import fit_rasch, genus_lift
from glottoscope.statistics.mantel import mantel_p
from glottoscope.statistics.permutations import permutations

SEEDS = range(200)


def simulated_lift(seed, effect):
    """Accuracy differs by genus, as it does in real models. That alone is no carry-over."""
    draw = np.random.default_rng(seed)
    genera = np.repeat(np.arange(10), draw.integers(1, 6, 10))
    ability = draw.normal(-0.3, 1.2, 10)[genera] + draw.normal(0, 0.5, len(genera))
    logits = ability[:, None] + draw.normal(0, 1.5, 120) + effect * draw.normal(size=(10, 120))[genera]
    verdicts = (draw.random(logits.shape) < expit(logits)).astype(np.int8)
    verdicts[draw.random(logits.shape) < 0.03] = -1
    # The first language has a second code with the same answers, as he and iw nearly do.
    codes = np.array([0, *range(len(genera))])
    verdicts, kept = verdicts[codes], (verdicts[codes] == 1).sum(axis=1) >= 20
    return genus_lift(verdicts[kept], fit_rasch(verdicts)[kept], codes[kept], genera[codes][kept])


def test_genus_lift_is_calibrated():
    lifts, ps = np.transpose([simulated_lift(seed, effect=0) for seed in SEEDS])
    assert 0.01 <= np.mean(ps < 0.05) <= 0.09
    assert abs(lifts.mean()) < 0.005


def test_genus_lift_finds_a_planted_effect():
    lifts, ps = np.transpose([simulated_lift(seed, effect=1.2) for seed in range(20)])
    assert lifts.min() > 0.02
    assert ps.max() < 0.05


@pytest.mark.parametrize("genera", ["aaa", "abc"])
def test_genus_lift_needs_both_kinds_of_pair(genera):
    verdicts = np.array([[1, 0, 1], [1, 1, 0], [0, 1, 1]])
    assert np.isnan(genus_lift(verdicts, fit_rasch(verdicts), np.arange(3), np.array(list(genera)))).all()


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
