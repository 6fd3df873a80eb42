"""The genus lift holds its level where languages guess or differ in what is easy, and finds a planted effect."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from glottoscope.statistics.excess import pair_excess
from glottoscope.statistics.lift import genus_lift

NULLS = ["rasch", "guessing", "mixture"]
# The sizes of the genera, and the number of simulations.
DESIGNS = {
    "12": ([3, 3, 3, 3], 300),
    "50": ([7, 6, 5, 4, 4, 3, 3, 2, 2, 2, *[1] * 12], 100),
    "200": ([23, 18, 15, 13, 13, 13, 11, 7, *[4] * 6, *[3] * 6, *[2] * 8, *[1] * 29], 8),
}


def simulated(seed, sizes, null, effect=0.0, n_questions=200):
    """Returns verdicts, languages and genera. Relatives are alike in accuracy, over about SIB-200's range."""
    draw = np.random.default_rng(seed)
    genera = np.repeat(np.arange(len(sizes)), sizes)
    strength = np.clip(draw.uniform(0.15, 0.8, len(sizes))[genera] + draw.normal(0, 0.1, len(genera)), 0.05, 0.9)
    ease, other = draw.normal(0, 2, (2, n_questions))
    shared = effect * draw.normal(size=(len(sizes), n_questions))[genera]
    if null == "mixture":
        chance = strength[:, None] * expit(ease + shared + 2) + (1 - strength[:, None]) * expit(other + shared - 2)
    else:
        guess = 0.25 * (null == "guessing")
        chance = guess + (1 - guess) * expit(7 * strength[:, None] - 3.5 + ease + shared)
    return (draw.random(chance.shape) < chance).astype(np.int8), np.arange(len(genera)), genera


@pytest.mark.parametrize("null", NULLS)
@pytest.mark.parametrize(("sizes", "n_runs"), DESIGNS.values(), ids=DESIGNS)
def test_without_an_effect_the_lift_is_0_and_rarely_significant(sizes, n_runs, null):
    lifts, ps = np.transpose([genus_lift(*simulated(seed, sizes, null))[:2] for seed in range(n_runs)])
    assert np.mean(ps < 0.05) <= 0.08
    assert abs(lifts.mean()) < 0.001


@pytest.mark.parametrize(("design", "n_runs", "power"), [("12", 100, 0.5), ("50", 20, 0.8)])
def test_a_planted_effect_is_found_among_guessers(design, n_runs, power):
    lifts, ps = np.transpose(
        [genus_lift(*simulated(seed, DESIGNS[design][0], "guessing", 1.2))[:2] for seed in range(n_runs)]
    )
    assert np.mean(ps < 0.05) >= power
    assert lifts.mean() > 0.008


def test_second_codes_and_verdicts_that_a_genus_lacks_make_no_lift():
    def lift(seed):
        verdicts, languages, genera = simulated(seed, [4, 4, 3, 3, 1, 1], "guessing", n_questions=100)
        verdicts[genera == 0, :25], verdicts[genera == 1, 15:50], verdicts[9, 90:] = -1, -1, -1
        # Each of the first five languages has a second code with the same verdicts, as he and iw nearly do.
        codes = np.r_[languages, :5]
        return genus_lift(verdicts[codes], languages[codes], genera[codes])[:2]

    lifts, ps = np.transpose([lift(seed) for seed in range(150)])
    assert np.mean(ps < 0.05) <= 0.08
    assert abs(lifts.mean()) < 0.002


def test_the_excess_equals_least_squares_on_the_products_of_verdicts():
    """Off the diagonal, what the fit explains is any sum of one language's own term times a power of the other's."""
    verdicts, languages, genera = simulated(0, [3, 3, 3, 2], "guessing", n_questions=30)
    verdicts[np.random.default_rng(0).random(verdicts.shape) < 0.08] = -1
    accuracy = (verdicts == 1).sum(axis=1) / (verdicts >= 0).sum(axis=1)
    excess, trials = np.zeros((2, 11, 11))
    for column in verdicts.T[(verdicts >= 0).sum(axis=0) >= 7]:
        a, b = np.transpose(list(combinations(np.flatnonzero(column >= 0), 2)))
        terms = [(a == own) * accuracy[b] ** k + (b == own) * accuracy[a] ** k for own in languages for k in range(3)]
        both = column[a] * column[b]
        excess[a, b] += 2 * (both - np.linalg.lstsq(np.transpose(terms), both, rcond=1e-10)[0] @ terms)
        trials[a, b] += column[a] + column[b]

    a, b = np.triu_indices(11, 1)
    assert sum(own.sum(axis=1) for own, _ in pair_excess(verdicts, languages)) == pytest.approx(excess[a, b], abs=1e-4)
    within, between = (
        excess[own].sum() / trials[own].sum() for own in (genera[:, None] == genera, genera[:, None] != genera)
    )
    assert genus_lift(verdicts, languages, genera)[0] == pytest.approx(within - between, abs=1e-6)


@pytest.mark.parametrize("sizes", [[9], [1] * 9, [19, 1], [2, 2], [2, 1], [1]])
def test_both_are_null_where_the_genera_cannot_be_told_apart(sizes):
    assert np.isnan(genus_lift(*simulated(0, sizes, "rasch"))).all()


@pytest.mark.parametrize(("sizes", "n_shuffles"), [([2, 1, 1, 1, 1, 1], 21), ([4, 4], 35)])
def test_the_smallest_studies_try_every_shuffle_once(sizes, n_shuffles):
    lift, p = genus_lift(*simulated(0, sizes, "rasch", effect=4, n_questions=2000))[:2]
    assert lift > 0
    assert p == pytest.approx(1 / n_shuffles)


@pytest.mark.parametrize("sizes", [[3, 2], [2, 2, 2], [3, 3]])
def test_p_alone_is_null_where_it_could_not_be_below_one_in_twenty(sizes):
    lift, p = genus_lift(*simulated(0, sizes, "rasch", effect=4, n_questions=2000))[:2]
    assert lift > 0 and np.isnan(p)


def test_a_model_that_is_always_right_has_no_lift():
    assert np.isnan(genus_lift(np.ones((12, 30), np.int8), np.arange(12), np.arange(12) // 3)).all()
