"""The paired tests of `language_differences`, with the SQL before them, against scipy and in simulations."""

from pathlib import Path

import duckdb
import jinja2
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from glottoscope.statistics.paired import paired_tests, share_difference
from glottoscope.statistics.ratios import ratio_interval

PAIRS = Path(__file__).parents[2] / "dbt_project/models/intermediate/scores/int_score_pairs.sql"


def differences(own, baseline, wholes=None):
    """`own` and `baseline` are shaped (languages, codes, items). With `wholes`, they are bits and not verdicts."""
    side, language, code, item = np.indices((2, *own.shape)).reshape(4, -1)
    rows = {"side": side, "place": language, "prompt_code": code, "item_id": item}
    rows["part"] = np.ravel([own, baseline]).astype(float)
    rows["whole"] = 1 if wholes is None else np.ravel([wholes, wholes])
    named = "['own', 'base'][side + 1] as model, 'd' as dataset, 'm' as metric, printf('%05d', place) as language"
    with duckdb.connect() as connection:
        items = connection.from_df(pd.DataFrame(rows)).select(f"*, {named}, {wholes is None} as is_share")
        items.to_table("int_score_items")
        connection.execute("""
            create table int_comparisons as
                select distinct 'baseline' as comparison, model, dataset, language, metric, 'base' as baseline,
                    1 as n_candidates
                from int_score_items where model = 'own';
            create table int_unfinished (model text, dataset text, language text, is_unfinished boolean)
        """)
        query = jinja2.Template(PAIRS.read_text(encoding="utf-8")).render(ref=str, config=lambda **_: "")
        pairs = connection.sql(query).order("language").df()
    return pairs.merge(paired_tests(pairs).to_pandas())


def tables(n):
    return [(gained, lost) for gained in range(n + 1) for lost in range(n + 1 - gained)]


def test_p_is_the_exact_binomial_one_and_the_interval_agrees_with_it():
    for gained, lost in tables(20):
        low, high, p = share_difference(gained, lost, 20)
        assert p == pytest.approx(stats.binomtest(gained, gained + lost).pvalue if gained + lost else 1)
        assert (low > 0 or high < 0) == (p < 0.05)
        assert -1 <= low <= (gained - lost) / 20 <= high <= 1
        assert high - low > 0.3


@pytest.mark.parametrize(("gained", "lost", "n"), [(20, 0, 20), (7, 2, 20), (1, 6, 20), (150, 0, 200), (40, 25, 2000)])
def test_the_interval_is_that_of_drawing_from_the_two_betas(gained, lost, n):
    draw, changed = np.random.default_rng(0), gained + lost
    lean = 2 * draw.beta(gained, lost + 1, 200_000) - 1
    least = draw.beta(changed, n - changed + 1, 200_000)
    most = draw.beta(changed + 1, n - changed, 200_000) if changed < n else 1
    expected = np.quantile(lean * np.where(lean > 0, least, most), 0.025)
    assert share_difference(gained, lost, n).low == pytest.approx(expected, abs=0.003)


def test_the_interval_covers_every_true_difference_at_20_items():
    counts = np.array([(gained, lost, 20 - gained - lost) for gained, lost in tables(20)])
    low, high, _ = np.array([share_difference(gained, lost, 20) for gained, lost in tables(20)]).T
    for gain, loss in np.array(tables(24)) / 25 + 0.004:
        chances = stats.multinomial.pmf(counts, 20, [gain, loss, 1 - gain - loss])
        assert chances[(low <= gain - loss) & (gain - loss <= high)].sum() >= 0.95


@pytest.mark.parametrize("n", [20, 200])
@pytest.mark.parametrize("n_codes", [1, 3])
def test_equal_models_are_seldom_told_apart(n, n_codes):
    """Each model knows some questions better than the other does, in all of a language's codes alike."""
    draw = np.random.default_rng(1)
    ease = draw.normal(size=(400, 1, 1)) + draw.normal(size=(400, 1, n))
    own, baseline = (
        draw.random((400, n_codes, n)) < special.expit(ease + 4 * draw.normal(size=(400, 1, n))) for _ in range(2)
    )
    found = differences(own, baseline)
    assert 0.005 < (found["p"] < 0.05).mean() < 0.07
    assert found["q"].to_numpy() == pytest.approx(stats.false_discovery_control(found["p"]))


def test_a_question_that_is_repeated_in_a_second_code_counts_once():
    own, baseline = np.arange(20) < 13, np.arange(20) < 6
    once, twice = (differences(np.tile(own, (1, k, 1)), np.tile(baseline, (1, k, 1))) for k in (1, 2))
    assert (once["n"][0], twice["n"][0]) == (20, 40)
    assert twice[["difference", "low", "high", "p"]].equals(once[["difference", "low", "high", "p"]])


def sentences(draw, shape):
    """Returns the bits and bytes of sentences of very different lengths, with 1.5 bits per byte in the long run."""
    wholes = np.ceil(draw.lognormal(4.7, 0.4, shape))
    return wholes * draw.gamma(25, 1.5 / 25, shape), wholes


@pytest.mark.parametrize("n", [20, 200])
def test_a_difference_in_bits_per_byte_is_covered(n):
    draw = np.random.default_rng(2)
    bits, wholes = sentences(draw, (1000, 1, n))
    found = differences(bits + wholes * (0.1 + 0.05 * draw.standard_t(4, bits.shape)), bits, wholes)
    assert 0.93 <= ((found["low"] <= 0.1) & (found["high"] >= 0.1)).mean() <= 0.975


def test_with_sentences_of_one_length_and_no_skew_the_test_is_scipys_paired_t():
    baseline = np.random.default_rng(3).gamma(25, 6, (1, 1, 20))
    own = baseline + np.linspace(-4, 8, 20)
    found = differences(own, baseline, np.full(own.shape, 100)).iloc[0]
    expected = stats.ttest_rel(own.ravel() / 100, baseline.ravel() / 100)
    assert (found["low"], found["high"], found["p"]) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


def test_a_model_that_is_much_worse_on_a_few_sentences_and_no_better_in_all_is_seldom_called_better():
    draw = np.random.default_rng(6)
    bits, wholes = sentences(draw, (2000, 1, 20))
    found = differences(bits + wholes * (draw.exponential(0.1, bits.shape) - 0.1), bits, wholes)
    assert (found["p"] < 0.05).mean() < 0.07
    assert ((found["low"] > 0) | (found["high"] < 0)).equals(found["p"] < 0.05)


def test_bits_that_differ_by_rounding_alone_are_no_difference():
    bits, wholes = sentences(np.random.default_rng(4), (2, 1, 200))
    found = differences(bits * np.array([1, 1 + 1e-6])[:, None, None], bits, wholes)
    assert ((found["low"] < 0) & (found["high"] > 0) & (found["q"] > 0.5)).all()


def test_one_sentence_is_not_tested():
    assert differences(np.ones((1, 1, 1)), np.zeros((1, 1, 1)), np.ones((1, 1, 1))).empty


def test_the_interval_of_bits_per_byte_covers_them_at_20_sentences():
    ends = np.array(
        [ratio_interval(*own) for own in zip(*sentences(np.random.default_rng(5), (1000, 20)), strict=True)]
    )
    assert 0.93 <= ((ends[:, 0] <= 1.5) & (ends[:, 1] >= 1.5)).mean() <= 0.97
