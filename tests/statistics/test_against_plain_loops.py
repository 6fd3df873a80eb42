from itertools import permutations as orders

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from glottoscope.statistics.bootstrap import interval, question_weights, resampled_ratio
from glottoscope.statistics.correlations import pearson_p
from glottoscope.statistics.differences import FIGURES, model_differences, packed_grids
from glottoscope.statistics.grids import grids
from glottoscope.statistics.mantel import mantel_p
from glottoscope.statistics.permutations import permutations
from glottoscope.statistics.switch import resampled_scores
from tests.statistics.plain import plain_switch_cells, plain_switch_scores

CODES = {
    "he": ("he", "Semitic"),
    "iw": ("he", "Semitic"),
    "ar": ("ar", "Semitic"),
    "de": ("de", "G"),
    "nl": ("nl", "G"),
    "ja": ("ja", "J"),
}


def outcomes(model, seed, n_questions=30):
    draw = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "model": model,
            "dataset": "d",
            "prompt_code": code,
            "language": own[0],
            "genus": own[1],
            "question_id": f"{q:02}",
        }
        for code, own in CODES.items()
        for q in range(n_questions)
    )
    for name in FIGURES.values():
        rows[name] = pd.array(draw.choice(np.array([True, False, None]), len(rows), p=[0.5, 0.4, 0.1]), "boolean")
    return rows


@given(st.integers(0, 10**6), st.integers(2, 40))
def test_pearson_p_equals_scipy(seed, n):
    result = stats.pearsonr(*np.random.default_rng(seed).normal(size=(2, n)))
    assert pearson_p(pd.Series([result.statistic]), pd.Series([n]))[0] == pytest.approx(result.pvalue, rel=1e-9)


@pytest.mark.parametrize("fixed", [None, 2])
def test_mantel_equals_a_loop_when_values_are_missing(fixed):
    draw = np.random.default_rng(1)
    reference = draw.random((6, 6))
    reference[0, 4] = reference[4, 0] = np.nan
    a, b = np.array([pair for pair in orders(range(6), 2) if fixed in (None, pair[0])]).T
    distances = draw.random((len(a), 3))
    distances[1, 0], distances[:, 2] = np.nan, 0.3

    def r(order, column):
        x = reference[order[a], order[b]]
        both = np.isfinite(x + distances[:, column])
        return np.corrcoef(x[both], distances[both, column])[0, 1]

    shuffles = permutations(6, fixed)[1:]
    assert len(shuffles) == 999
    assert fixed is None or set(shuffles[:, fixed]) == {fixed}
    expected = [(1 + sum(r(order, c) >= r(np.arange(6), c) - 1e-12 for order in shuffles)) / 1000 for c in (0, 1)]
    found = mantel_p(reference, a, b, distances, permutations(len(reference), fixed))
    assert found == pytest.approx([*expected, np.nan], nan_ok=True)


def test_interval_agrees_with_scipys_bootstrap():
    right = np.random.default_rng(2).binomial(10, 0.4, 200)
    expected = stats.bootstrap((right / 10,), np.mean, method="percentile", rng=0).confidence_interval
    low, high = interval(resampled_ratio(right[None], np.full((1, 200), 10)), 200)
    assert (low[0], high[0]) == pytest.approx(tuple(expected), abs=0.003)


@given(st.integers(0, 10**6), st.integers(0, 1000))
def test_a_resample_of_the_switch_scores_equals_sets_of_drawn_questions(seed, resample):
    rows = outcomes("a", seed).dropna(subset="is_correct")
    weights = question_weights(30)[resample]
    verdicts = {code: {} for code in CODES}
    for row in rows.itertuples():
        for copy in range(int(weights[int(row.question_id)])):
            verdicts[row.prompt_code][row.question_id, copy] = bool(row.is_correct)
    expected = plain_switch_scores(plain_switch_cells(verdicts, CODES, threshold=0))
    assert resampled_scores(grids(rows, ["is_correct"])["a", "d"])[resample] == pytest.approx(expected)


def test_models_are_compared_in_pairs_on_what_both_keep():
    first, second = outcomes("a", 3), outcomes("b", 3)
    second.loc[second["prompt_code"] == "ja", "is_same_genus"] = None
    second["is_same_language"] = False
    both = pd.concat([first, second]).sample(frac=1, random_state=0)
    kept = both[["model", "dataset", "prompt_code"]].drop_duplicates().query("model == 'a' or prompt_code != 'nl'")
    packed = packed_grids(both, both.dropna(subset="is_correct"), kept.assign(threshold=1))
    table = model_differences(packed, [("b", "a")]).to_pylist()
    found = {(row["model_a"], row["metric"]): row for row in table}

    for metric, n_codes in (("genus_fidelity", 5), ("accuracy", 6), ("switch_out", 5)):
        row = found["a", metric]
        assert (row["difference"], row["n_codes"]) == (0, n_codes)
        assert -row["difference_low"] == row["difference_high"] == pytest.approx(3.8415 / 33.8415, abs=1e-4)
    ahead, behind = found["a", "language_fidelity"], found["b", "language_fidelity"]
    assert ahead["difference"] == -behind["difference"] == first["is_same_language"].mean()
    assert 0 < ahead["difference_low"] == -behind["difference_high"] < ahead["difference"]
