"""A planted link is found and a null is not; intervals over genera cover."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit

from glottoscope.statistics.bootstrap import question_weights
from glottoscope.statistics.carry_over import excess_by_pair
from glottoscope.statistics.genera import spearman_interval
from glottoscope.statistics.links import with_link_tests

LANGUAGES = [f"l{number:02}" for number in range(16)]


def link(seed, effect, pairs=combinations):
    """Distance and behaviour both follow spelling. With `effect`, behaviour follows the rest of the distance too."""
    draw = np.random.default_rng(seed)
    spelling, geometry, other = (cdist(*[draw.normal(size=(16, 3))] * 2) for _ in range(3))
    rows = pd.DataFrame(
        {
            "language_a": LANGUAGES[a],
            "language_b": LANGUAGES[b],
            "distance": spelling[a, b] + geometry[a, b],
            "value": -spelling[a, b] - effect * geometry[a, b] - other[a, b] + draw.normal(0, 0.3),
            "subwords": spelling[a, b],
        }
        for a, b in pairs(range(16), 2)
    ).assign(model="m", behaviour="b", layer=0, positions=0.0, script=0.0)
    r = stats.pearsonr(-rows["distance"], rows["value"]).statistic
    [found] = with_link_tests(
        rows[["model", "behaviour", "layer"]][:1].assign(r=r, n_pairs=len(rows)), rows
    ).to_pylist()
    left, right = (
        own - np.polyval(np.polyfit(rows["subwords"], own, 1), rows["subwords"])
        for own in (-rows["distance"], rows["value"])
    )
    assert found["r_partial"] == pytest.approx(stats.pearsonr(left, right).statistic, abs=1e-8)
    return found


@pytest.mark.parametrize("pairs", [combinations, permutations])
def test_a_planted_link_is_found_and_one_through_spelling_alone_is_not(pairs):
    nulls = [link(seed, 0, pairs) for seed in range(60)]
    assert np.mean([own["r"] for own in nulls]) > 0.35
    assert np.mean([own["q_partial"] < 0.05 for own in nulls]) <= 0.1
    assert all(link(seed, 1.5, pairs)["q_partial"] < 0.01 for seed in range(5))


def drift(seed, effect):
    """All drift goes to English, which lies far from the rest. With `effect`, more comes from nearer languages."""
    draw, names = np.random.default_rng(seed), ["en", *LANGUAGES]
    places = draw.normal(size=(17, 3)) + np.eye(17, 3) * [3, 0, 0]
    distances = cdist(places, places)
    rows = pd.DataFrame(
        {"language_a": names[a], "language_b": names[b], "distance": distances[a, b]}
        | {"value": 0 if b else 0.7 - 0.1 * effect * distances[a, b] + draw.normal(0, 0.05)}
        for a, b in permutations(range(17), 2)
    ).assign(model="m", behaviour="drift", layer=0, subwords=0.0, positions=0.0, script=0.0)
    rows[["value", "distance"]] -= rows.groupby("language_b")[["value", "distance"]].transform("mean")
    return with_link_tests(rows[["model", "behaviour", "layer"]][:1], rows)["p_partial"][0].as_py()


def test_drift_to_english_alone_is_tested_rightly():
    assert np.mean([drift(seed, 0) < 0.05 for seed in range(200)]) <= 0.1
    assert all(drift(seed, 1) < 0.01 for seed in range(5))


def test_carry_over_is_highest_for_the_pair_that_shares_its_knowledge():
    draw = np.random.default_rng(0)
    knowledge = draw.normal(0, 2, (8, 400))
    knowledge[5] = knowledge[2]
    is_correct = draw.random((8, 400)) < expit(knowledge + draw.normal(0, 1.5, 400) + draw.normal(0, 0.5, (8, 1)))
    verdicts = pd.DataFrame(
        {"prompt_code": LANGUAGES[code], "question_id": str(question), "is_correct": own}
        for (code, question), own in np.ndenumerate(is_correct)
    ).assign(model="m", dataset="d", genus="g", threshold=1, language=lambda rows: rows["prompt_code"])
    pairs = excess_by_pair(verdicts, verdicts.drop_duplicates("prompt_code")).to_pandas()
    shares = (pairs["excess"] / pairs["n_trials"]).set_axis(pairs["language_a"] + pairs["language_b"]).sort_values()
    assert shares.index[-1] == "l02l05" and shares.iloc[-1] > 0.07 > 0.05 > shares.iloc[:-1].max()


def genera_of(seed):
    """30 genera, within which languages are much alike. The true Spearman's r is 0."""
    draw = np.random.default_rng(seed)
    genera = np.repeat(np.arange(30), draw.integers(1, 9, 30))
    x, y = (draw.normal(size=30)[genera] + draw.normal(0, 0.4, len(genera)) for _ in range(2))
    return x, y, genera


def test_the_interval_equals_scipy_on_each_resample_of_whole_genera():
    x, y, genera = genera_of(0)
    x = x.round()
    drawn = (np.repeat(np.arange(len(x)), copies[genera].astype(int)) for copies in question_weights(30)[1:])
    found = sorted(stats.spearmanr(x[own], y[own]).statistic for own in drawn)
    assert spearman_interval(x, y, genera) == pytest.approx((found[24], found[975]))
    assert np.isnan(spearman_interval(x, y, genera % 7)).all()


def test_a_figure_that_few_genera_differ_in_has_no_interval():
    _, y, genera = genera_of(0)
    assert np.isnan(spearman_interval(1.0 * (genera < 5), y, genera)).all()
    assert np.isnan(spearman_interval(y, np.where(genera < 5, y, 1), genera)).all()
    assert np.isfinite(spearman_interval(1.0 * (genera < 6), y, genera)).all()


def test_the_interval_covers_where_one_over_languages_would_not():
    def coverage(by_genus):
        cases = map(genera_of, range(100))
        ends = [spearman_interval(x, y, genera if by_genus else np.arange(len(x))) for x, y, genera in cases]
        return np.mean([low < 0 < high for low, high in ends])

    assert coverage(by_genus=True) >= 0.88 > 0.8 > coverage(by_genus=False)
