"""Models' correlations with typology are tested signal by signal, and compared on the pairs that both models have."""

from itertools import combinations, permutations, product

import duckdb
import numpy as np
import pandas as pd
import pytest

from glottoscope.statistics.correlation_differences import correlation_differences
from glottoscope.statistics.correlations import typology_tests
from glottoscope.statistics.pairs import CONTROLS

LANGUAGES = ["ar", "de", "en", "es", "fi", "ja", "ru", "tr"]
PAIR = ["language_a", "language_b"]


@pytest.fixture(scope="module")
def made_up():
    """Model c lacks a language, and one of d's layers lacks a pair. Both signals have the same controls."""
    draw = np.random.default_rng(0)
    pairs = pd.DataFrame(combinations(LANGUAGES, 2), columns=PAIR)
    typology = pairs.assign(feature_set="syntax", distance=draw.random(len(pairs)))
    typology = pd.concat([typology, typology.rename(columns=dict(permutations(PAIR)))])
    pairs[CONTROLS] = draw.random((len(pairs), len(CONTROLS)))
    layers = pd.DataFrame(product("abcd", ["word", "word_centered"], range(3)), columns=["model", "signal", "layer"])
    signals = layers.merge(pairs, "cross").query("model != 'c' or language_a != 'ar'").assign(is_directed=False)
    signals["distance"] = draw.random(len(signals))
    signals.loc[signals.query("model == 'd' and layer == 1").index[0], "distance"] = np.nan
    return signals.sample(frac=1, random_state=0), typology


def test_signals_that_are_tested_together_get_the_figures_that_each_gets_alone(made_up):
    signals, typology = made_up
    alone = pd.concat(typology_tests(own, typology).to_pandas() for _, own in signals.groupby("signal"))
    found, expected = (
        own.drop(columns="left_out").sort_values(["model", "signal", "layer"], ignore_index=True)
        for own in (typology_tests(signals, typology).to_pandas(), alone)
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9)


def test_two_models_are_compared_on_the_pairs_that_all_their_layers_have(made_up):
    signals, typology = made_up
    with duckdb.connect() as connection:
        tests = connection.from_arrow(typology_tests(signals, typology))
        models = list(combinations("abcd", 2))
        table = correlation_differences(tests, connection.from_df(signals), connection.from_df(typology), models)
    rows = table.to_pandas().query("metric == 'r'")
    assert len(rows) == 2 * 2 * len(models)
    for row in rows.itertuples():
        both = signals[signals["model"].isin([row.model_a, row.model_b]) & (signals["signal"] == row.signal)]
        shared = both.pivot(index=PAIR, columns=["model", "layer"], values="distance").dropna()
        r = shared.corrwith(typology.set_index(PAIR)["distance"].loc[shared.index]).groupby("model").median()
        assert (row.value_a, row.value_b) == pytest.approx((r[row.model_a], r[row.model_b]))
        assert row.n_languages == len(LANGUAGES) - ("c" in (row.model_a, row.model_b))
        assert row.difference_low < row.difference < row.difference_high
