"""The SQL of int_fidelity, run on made-up outcomes, against scipy and in simulations."""

import re
from pathlib import Path

import duckdb
import jinja2
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from glottoscope.statistics.bootstrap import resampled_ratio, share_interval
from tests.warehouse.rendered import MACROS, build, store

PROJECT = Path(__file__).parents[2] / "dbt_project"
SOURCE = MACROS + (PROJECT / "models/intermediate/answers/int_fidelity.sql").read_text(encoding="utf-8")


def accuracies(verdicts, level, codes_per_language=1):
    """`verdicts` is shaped (models, languages, questions), and all languages are of one genus."""
    model, language, question = np.indices(verdicts.shape).reshape(3, -1)
    language //= codes_per_language
    rows = pd.DataFrame({"model": model, "language": language, "question_id": question, "is_correct": verdicts.ravel()})
    others = ", ".join(f"null::boolean as {name}" for name in set(re.findall(r"\bis_\w+", SOURCE)) - {"is_correct"})
    with duckdb.connect() as connection:
        connection.from_df(rows).select(f"*, 'd' as dataset, 'G' as genus, {others}").to_view("int_outcomes")
        found = connection.sql(jinja2.Template(SOURCE).render(ref=str, config=lambda **_: "")).df()
    return found[found["level"] == level].sort_values(["model", "language"]).filter(regex="^accuracy(_low|_high)?$")


def wilson(k, n):
    return (k / n, *stats.binomtest(k, n).proportion_ci(method="wilson"))


@pytest.mark.parametrize("n", [1, 20, 250])
@pytest.mark.parametrize("level", ["language", "genus", "model"])
def test_one_languages_interval_is_scipys_wilson_at_every_level(n, level):
    found = accuracies((np.arange(n) < np.arange(n + 1)[:, None])[:, None], level).to_numpy()
    assert found == pytest.approx(np.array([wilson(k, n) for k in range(n + 1)]), abs=1e-12)
    assert (found[0, 1], found[-1, 2]) == (0, 1)


def test_translations_of_a_question_that_always_agree_count_once():
    alike = np.repeat((np.arange(20) < np.array([[0], [13], [20]]))[:, None], 10, axis=1)
    assert accuracies(alike, "model").to_numpy() == pytest.approx(np.array([wilson(k, 20) for k in (0, 13, 20)]))


def test_two_codes_of_one_language_that_always_agree_count_once():
    alike = np.repeat((np.arange(20) < 13)[None, None], 2, axis=1)
    assert accuracies(alike, "language", codes_per_language=2).to_numpy()[0] == pytest.approx(wilson(13, 20))
    keys = {"model": "m", "dataset": "d", "language": "ak", "metric": "accuracy"}
    items = pd.DataFrame(
        keys | {"is_share": True, "item_id": [*range(20)] * 2, "part": alike.ravel() * 1.0, "whole": 1}
    )
    with duckdb.connect() as connection:
        store(connection, "int_score_items", items)
        for name in ("int_ratio_intervals", "int_guesses", "int_unfinished"):
            others = {"low": 0.0, "high": 0.0, "guess": 0.0, "unfinished_share": 0.0, "is_unfinished": False}
            store(connection, name, pd.DataFrame([keys | others]))
        build(connection, "language_scores")
        found = connection.sql("select value, value_low, value_high, n, n_items from language_scores").fetchall()
    assert found == [pytest.approx((*wilson(13, 20), 40, 20))]


def test_one_wrong_answer_does_not_make_a_model_look_surer_by_much():
    verdicts = np.ones((2, 10, 20), bool)
    verdicts[1, 0, 0] = False
    perfect, nearly = accuracies(verdicts, "genus")["accuracy_low"]
    assert nearly == pytest.approx(perfect, abs=0.03)


def test_with_many_questions_a_models_interval_is_that_of_a_bootstrap_over_them():
    draw = np.random.default_rng(0)
    verdicts = draw.random((1, 10, 400)) < special.expit(draw.normal(size=400) + draw.normal(size=(10, 1)))
    expected = stats.bootstrap((verdicts[0].mean(axis=0),), np.mean, method="percentile", rng=0).confidence_interval
    assert tuple(accuracies(verdicts, "model").iloc[0, 1:]) == pytest.approx(tuple(expected), abs=0.002)


@pytest.mark.parametrize(("skill", "spread"), [(0, 0), (0, 2), (4, 0), (5, 2), (15, 8)])
def test_a_models_interval_covers_its_accuracy_at_20_questions(skill, spread):
    draw = np.random.default_rng(1)
    truth = special.expit(skill + spread * draw.normal(size=10**6)).mean()
    verdicts = draw.random((500, 8, 20)) < special.expit(skill + spread * draw.normal(size=(500, 1, 20)))
    found = accuracies(verdicts, "model")
    assert ((found["accuracy_low"] <= truth) & (truth <= found["accuracy_high"])).mean() >= 0.93


def test_a_difference_on_which_all_questions_agree_is_not_certain():
    right = resampled_ratio(np.ones((1, 20)), np.ones((1, 20)))
    _, least, _ = wilson(20, 20)
    assert np.ravel(share_interval(right, 20)) == pytest.approx([least, 1])
    assert np.ravel(share_interval(right - right, 20, lowest=-1)) == pytest.approx([least - 1, 1 - least])
    assert np.ravel(share_interval(right, 20, lowest=-1)) == pytest.approx([2 * least - 1, 1])
