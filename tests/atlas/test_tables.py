"""The atlas's tables of a whole run, against pandas and scipy on the rows behind them."""

import numpy as np
import pytest
from scipy import stats

from glottoscope import read_table


@pytest.fixture
def table(mixed_workspace):
    return lambda name, model="decoder": read_table(name, mixed_workspace, model)


def test_costs_bits_and_parity(table, mixed_workspace):
    losses = table("sentence_losses").pivot(index="item_id", columns="language")
    bits, n_bytes = losses["bits"], losses["n_bytes"].sum()
    costs, modeling = (table(name).set_index("language") for name in ("tokenizer_costs", "language_modeling"))
    # This tokenizer has a subword for each byte.
    assert dict(costs["premium"]) == pytest.approx(dict(n_bytes / n_bytes["en"]))
    assert dict(modeling["bits_per_byte"]) == pytest.approx(dict(bits.sum() / n_bytes))
    assert dict(modeling["information_parity"]) == pytest.approx(dict(bits.rdiv(bits["en"], axis=0).mean()))
    assert modeling["bits_per_byte"].between(8, 10).all(), "random weights can only guess among 264 subwords"
    assert set(read_table("language_modeling", mixed_workspace)["model"]) == {"decoder"}


def test_the_profile_repeats_the_other_tables(table):
    profile = table("language_profile").set_index("language")
    expected = {
        "mexa_max": table("english_alignment").groupby("language")["mexa"].max(),
        "premium": table("tokenizer_costs").set_index("language")["premium"],
        "fact_accuracy": table("fact_accuracy").set_index("language")["accuracy"],
        "language_fidelity": table("fidelity_by_language").set_index("language")["language_fidelity"],
        "accuracy": table("fidelity_by_language").set_index("language")["accuracy"],
    }
    for column, values in expected.items():
        assert dict(profile[column].dropna()) == pytest.approx(dict(values.dropna())), column
    assert profile["mexa_max"].drop("en").max() < 0.3, "random weights align nothing"


def test_profile_correlations_are_spearmans(table):
    profile = table("language_profile", "imported").query("language != 'en'")
    profile = profile.assign(is_latin_script=(profile["script"] == "Latn").astype(float))
    found = table("profile_correlations", "imported")
    assert set(found["figure"]) == {"amount", "is_latin_script", "syntax_distance", "genealogy_distance"}
    for row in found.itertuples():
        own = profile.query("genus != 'Germanic'") if row.outcome == "genus_fidelity" else profile
        both = own[[row.figure, row.outcome]].dropna()
        assert (row.r, row.n_languages) == pytest.approx((stats.spearmanr(both).statistic, len(both)))
    with_interval = found.dropna(subset="r_low")
    assert set(with_interval["figure"]) == {"amount", "syntax_distance"}, "few genera differ in the other figures"
    assert with_interval.eval("r_low < r < r_high").all()


def test_links_correlate_nearness_with_rankc(table):
    pairs = table("language_similarity").query("unit == 'sentence' and language_a < language_b")
    pairs = pairs.merge(table("fact_consistency"), on=["language_a", "language_b"])
    links = table("geometry_links")
    assert {"rankc", "carry_over"} <= set(links["behaviour"])
    for row in links.query("behaviour == 'rankc'").itertuples():
        own = pairs[pairs["layer"] == row.layer]
        assert (row.r, row.n_pairs) == pytest.approx(
            (np.corrcoef(own["centered_cosine"], own["rankc"])[0, 1], len(own))
        )
