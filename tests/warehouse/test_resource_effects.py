"""The slopes equal plain least squares, a planted effect of relatives is found, and no other is."""

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import stats
from scipy.special import expit

from glottoscope.report.resource_finding import resource_finding
from glottoscope.report.sections.resources import resource_section
from glottoscope.report.standing_out import standing_out
from glottoscope.statistics.bootstrap import question_weights
from glottoscope.statistics.genera import genus_intervals
from glottoscope.statistics.resources import slope_tests, with_q_values
from tests.warehouse.rendered import build, store


def made_up_languages():
    """Returns about 200 languages in 60 genera of very unequal sizes, whose amounts span seven powers of ten."""
    draw = np.random.default_rng(0)
    genera = np.repeat(np.arange(60), np.ceil(30 / np.arange(1, 61)).astype(int) + 1)
    amounts = 10 ** (5 + draw.normal(0, 1, 60)[genera] + draw.normal(0, 1.2, len(genera)))
    names = [f"l{number:03}" for number in range(len(genera))]
    return pd.DataFrame({"language": names, "genus": [f"g{own:02}" for own in genera], "amount": amounts})


def with_relatives(languages):
    return languages.assign(
        relatives_amount=languages.groupby("genus")["amount"].transform("sum") - languages["amount"]
    )


def simulated_scores(languages, n_models, effect=0.0):
    """Accuracy is a bent function of the amounts, with noise by genus and by language, on 204 questions.

    With `effect`, ten times the genus's text is worth that share of ten times a language's own.
    """
    draw, found = np.random.default_rng(1), []
    genus_of = pd.factorize(languages["genus"])[0]
    text = np.log10(languages["amount"]) + effect * np.log10(1 + languages["relatives_amount"] / languages["amount"])
    for number in range(n_models):
        noise = draw.normal(0, 0.3, len(genus_of))[genus_of] + draw.normal(0, 0.3, len(genus_of))
        value = draw.binomial(204, 0.05 + 0.75 * expit(0.9 * (text - 5) + noise)) / 204
        found.append(languages[["language"]].assign(model=f"m{number:03}", value=value))
    return pd.concat(found).assign(dataset="d", metric="accuracy", n=204, n_items=204, guess=0.05)


def with_inexact_amounts(languages, scores, factor):
    """Gives each model languages of its own, whose listed amounts are off by `factor`, as one standard deviation.

    The error goes into the list, and not into the scores. Only then do relatives tell of a language's true amount.
    """
    draw, listed = np.random.default_rng(3), []
    for model in scores["model"].unique():
        amounts = languages["amount"] * factor ** draw.normal(size=len(languages))
        listed.append(with_relatives(languages.assign(language=languages["language"] + model, amount=amounts)))
    return pd.concat(listed), scores.assign(language=scores["language"] + scores["model"])


def effects(languages, scores, each_alone=False):
    """Returns a connection with the resource tables. With `each_alone`, every model is tested as a study of its own."""
    connection = duckdb.connect()
    store(connection, "language_resources", languages.assign(source="own"))
    store(connection, "language_scores", scores)
    build(connection, "int_resource_points", "int_resource_fits")
    fits, points = (connection.table(f"int_resource_{name}").df() for name in ("fits", "points"))
    studies = [(fits[fits["model"] == model], own) for model, own in points.groupby("model")]
    tests = [with_q_values(slope_tests(*study)) for study in (studies if each_alone else [(fits, points)])]
    store(connection, "int_resource_tests", pa.concat_tables(tests))
    build(connection, "resource_effects", "resource_residuals")
    connection.execute("create table models as select distinct model, false as is_untrained from language_scores")
    return connection


LANGUAGES = with_relatives(made_up_languages())


def test_the_figures_equal_plain_least_squares():
    scores = simulated_scores(LANGUAGES, 1, effect=0.5)
    connection = effects(LANGUAGES[1:], scores)
    [found] = connection.table("resource_effects").df().to_dict("records")
    listed, y = LANGUAGES[1:], scores["value"].to_numpy()[1:]
    own = np.log10(listed["amount"].to_numpy())
    x = np.column_stack([np.ones(len(y)), own, np.log10(listed["amount"] + listed["relatives_amount"]) - own])
    line, (both, [squares], *_) = stats.linregress(own, y), np.linalg.lstsq(x, y)
    genus_of = pd.factorize(listed["genus"], sort=True)[0]
    drawn = [np.repeat(np.arange(len(y)), copies[genus_of].astype(int)) for copies in question_weights(60)[1:]]
    expected = {"own_slope": line.slope, "relatives_slope": both[2], "r2_own": line.rvalue**2}
    expected |= {"r2_with_relatives": 1 - squares / len(y) / y.var(), "n_languages": len(y), "n_without_amount": 1}
    for name, width in (("own", 2), ("relatives", 3)):
        slopes = sorted(np.linalg.lstsq(x[rows, :width], y[rows])[0][-1] for rows in drawn)
        expected |= {f"{name}_slope_low": slopes[24], f"{name}_slope_high": slopes[975]}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    residuals = connection.table("resource_residuals").df()["residual"]
    assert list(residuals) == pytest.approx(y - line.intercept - line.slope * own, abs=1e-9)


@pytest.mark.parametrize(
    ("effect", "factor", "least", "most"), [(0, 1, 0, 0.1), (0, 3, 0, 0.1), (0, 5, 0, 0.1), (0.6, 3, 0.9, 1)]
)
def test_relatives_are_found_only_where_they_were_planted(effect, factor, least, most):
    study = with_inexact_amounts(LANGUAGES, simulated_scores(LANGUAGES, 40, effect), factor)
    found = effects(*study, each_alone=True).table("resource_effects").df()
    assert least <= found["has_relatives_effect"].mean() <= most
    assert (found["own_q"] < 0.05).all()


def test_what_is_undefined_is_null():
    scores = simulated_scores(LANGUAGES, 1)
    one_each = LANGUAGES.drop_duplicates("genus")["language"]
    cases = {
        "19 languages": scores[scores["language"].isin(one_each[:19])],
        "7 genera": scores[LANGUAGES["genus"] < "g07"],
        "constant": scores.assign(value=1.0),
        "20 languages": scores[scores["language"].isin(one_each[:20])],
    }
    connection = effects(LANGUAGES, pd.concat(own.assign(model=name) for name, own in cases.items()))
    found = connection.table("resource_effects").df().set_index("model")
    assert found.loc[["19 languages", "7 genera"], "own_slope":"r2_with_relatives"].isna().all(axis=None)
    assert found.loc["constant", ["own_slope_low", "r2_own", "has_relatives_effect"]].isna().all()
    assert found.loc["20 languages"].notna().all()
    for few in (scores[:0], scores[:5]):
        assert effects(LANGUAGES, few).sql("from resource_effects where own_slope is not null").fetchall() == []
    for alone in (LANGUAGES.assign(relatives_amount=0.0), LANGUAGES.assign(genus=None, relatives_amount=np.nan)):
        table = effects(alone.astype({"genus": "string"}), scores).table("resource_effects")
        assert table.select("own_slope_low > 0, relatives_slope, has_relatives_effect").fetchall() == [
            (True, None, None)
        ]


def test_a_figure_that_only_follows_the_amount_has_no_partial_correlation():
    draw, rows = np.random.default_rng(2), LANGUAGES.rename(columns={"genus": "cluster"})
    rows = rows.assign(model="m", dataset="d", outcome="accuracy", figure="genealogy_distance")
    rows["x"] = (draw.normal(size=len(rows)) - np.log10(rows["amount"])).round()
    rows["y"] = simulated_scores(LANGUAGES, 1)["value"]
    rows.loc[:9, "amount"] = np.nan
    connection = duckdb.connect()
    store(connection, "int_profile_pairs", rows)
    store(connection, "int_profile_intervals", genus_intervals(rows))
    build(connection, "profile_correlations")
    [found] = connection.table("profile_correlations").df().to_dict("records")

    def partial(own):
        inverse = np.linalg.inv(stats.spearmanr(own).statistic)
        return -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])

    values, genus_of = rows[["x", "y", "amount"]].to_numpy()[10:], pd.factorize(rows["cluster"][10:], sort=True)[0]
    drawn = [partial(values.repeat(copies[genus_of].astype(int), axis=0)) for copies in question_weights(60)]
    ends = sorted(drawn[1:])
    assert [found[f"r_partial{end}"] for end in ("", "_low", "_high")] == pytest.approx([drawn[0], ends[24], ends[975]])
    assert found["r_high"] < -0.5 and found["r_partial_low"] < 0 < found["r_partial_high"]
    assert found["n_languages_partial"] == found["n_languages"] - 10


def test_the_finding_claims_relatives_only_for_the_model_that_has_them():
    nulls = simulated_scores(LANGUAGES, 12)
    [finding] = resource_finding(effects(*with_inexact_amounts(LANGUAGES, nulls, 4)))
    assert "better score in 12 of 12 tests" in finding.text
    assert "no clear evidence that the text of related languages matters (12 tests)" in finding.text
    planted = simulated_scores(LANGUAGES, 1, effect=0.8).assign(model="planted")
    [finding] = resource_finding(effects(*with_inexact_amounts(LANGUAGES, pd.concat([nulls, planted]), 4)))
    assert "points of accuracy for planted on d. That is not clear in the other 12 tests." in finding.text


def test_the_language_that_stands_out_is_named_and_described():
    odd = LANGUAGES["amount"].idxmin()
    key, scores = LANGUAGES["language"][odd], simulated_scores(LANGUAGES, 1)
    scores.loc[odd, "value"] = 0.9
    connection = effects(LANGUAGES, scores.assign(value_low=scores["value"] - 0.3, value_high=scores["value"] + 0.3))
    connection.execute(f"""
        create table language_profile as
        select 'm000' as model, language, language as name, genus, amount, 0.0 as unknown_share,
            if(language = '{key}', 'Olck', 'Latn') as script, if(language = '{key}', 9.0, 2.0)::double as premium,
            if(language = '{key}', 0.1, 0.8)::double as mexa_max
        from language_resources;
        create table fidelity_by_language as
        select model, dataset, language, if(language = '{key}', 0.5, 0)::double as truncated_share from language_scores
    """)
    figure, table = resource_section(connection).blocks
    named = [row["language"] for row in figure.source.table.to_pylist() if row["dx"] is not None]
    assert key in named and len(named) <= 10 and len(table.rows) == 1
    said = standing_out(connection)
    topics = ("far from", "little text", "9.0 times the subwords", "Ol Chiki", "lines up poorly", "token limit")
    assert all(topic in sentence for topic, sentence in zip(topics, said.pop(("m000", key)), strict=True))
    assert all("little text" in own for sentences in said.values() for own in sentences)
