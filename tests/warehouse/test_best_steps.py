"""A series' baselines, the test since a language's best step, and what is said of both."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from glottoscope.warehouse.series import checkpoints
from glottoscope.warehouse.training import trainings
from tests.warehouse.scored_items import items, run_tags, score

LANGUAGES = {"en": "English", "de": "German", "sw": "Swahili", "fi": "Finnish"}


def scored(levels, tags, **options):
    """`levels` has each language's bits per byte in each model. Sentences vary around them by a twentieth of a bit."""
    means = np.array([*levels.values()]).T[..., None]
    noise = np.random.default_rng(0).normal(0, 0.05, (*means.shape[:2], 30))
    found = items([*tags], [*levels], means + noise - noise.mean(axis=2, keepdims=True))
    return score(duckdb.connect(), found, tags, **options)


def said(connection):
    names = pd.DataFrame({"language": [*LANGUAGES], "name": [*LANGUAGES.values()], "genus": "g", "family": "f"})
    connection.register("languages", names).register("language_profile", names.assign(script="Latn"))
    connection.execute("""
        create or replace table models as
            select distinct model, false as is_untrained, '{}'::json as conditions from language_scores
    """)
    return [own.text for own in trainings(connection)]


def outcomes(connection):
    return {row[0]: row[1:] for row in connection.sql("select language, best_step, outcome from best_steps").fetchall()}


def test_forgetting_and_a_rise_then_fall_are_both_named():
    levels = {"en": [3.4, 3.6, 4, 4.48], "de": [3.17, 3.1, 3.9, 4.32], "sw": [6, 4, 3, 3.5], "fi": [7, 6, 5, 4]}
    tags = {"base": {}} | run_tags("run", [5, 25, 100])
    connection = scored(levels, tags, baselines=dict.fromkeys(run_tags("run", [5, 25, 100]), "base"))
    assert outcomes(connection) == {"en": (5, "worse"), "de": (5, "worse"), "sw": (25, "worse"), "fi": (100, "best")}
    assert said(connection) == [
        "run-100, at step 100, is the last of 3 checkpoints. Beside base, its bits per byte on texts got clearly worse "
        "in German (from 3.170 to 4.320) and English (from 3.400 to 4.480), and clearly better in Finnish (from 7.000 "
        "to 4.000) and Swahili (from 6.000 to 3.500). Since a language's best step, it got clearly worse in Swahili "
        "(from 3.000 at step 25 to 3.500), and in German (step 5) and English (step 5)."
    ]


def test_a_fall_from_the_baseline_is_said_once_and_a_flat_or_new_series_is_said_to_be_so():
    tags = run_tags("flat", [1, 2, 3]) | run_tags("forgets", [1, 2]) | run_tags("new", [7])
    forgets, flat, new = said(scored({"en": [3, 3, 3, 3, 4, 3]}, tags))
    assert forgets.endswith("its bits per byte on texts got clearly worse in English (from 3.000 to 4.000).")
    assert flat.endswith(
        "No language is clearly better or worse than in flat-1, or clearly worse than at its best step."
    )
    assert "is the only checkpoint so far" in new
    assert said(scored({"sw": [3]}, run_tags("new", [7])))[0].endswith("There is nothing to test it against yet.")


def test_p_is_scipys_times_the_number_of_earlier_steps():
    verdicts = np.arange(40) < np.array([[10, 30, 22, 18], [5, 6, 7, 8]]).T[..., None]
    tags = run_tags("run", [1, 2, 3, 4])
    connection = score(duckdb.connect(), items([*tags], ["de", "sw"], verdicts, "accuracy"), tags)
    p = 3 * stats.binomtest(0, 12).pvalue
    assert connection.sql("select best_model, n_steps, difference, p, q, outcome from best_steps").fetchall() == [
        ("run-2", 4, pytest.approx(-0.3), pytest.approx(p), pytest.approx(2 * p), "worse"),
        ("run-4", 4, 0, 1, 1, "best"),
    ]


def test_a_fall_must_be_over_twice_the_usual_swing():
    levels = {"en": [3, 3.3, 3, 3.3, 3.05, 3.5], "de": [3, 3.3, 3, 3.3, 3.05, 3.7], "sw": [4, 3.6, 3.4, 3.2, 3, 3.4]}
    connection = scored(levels, run_tags("run", range(6)))
    assert connection.sql("select language, round(swing, 6), q < 0.05, outcome from best_steps").fetchall() == [
        ("de", 0.3, True, "worse"),
        ("en", 0.3, True, "within its swings"),
        ("sw", 0.3, True, "within its swings"),
    ]


def test_an_unfinished_step_is_never_the_best_and_an_unfinished_last_one_is_not_tested():
    unfinished = [("run-2", "texts", "en"), ("run-3", "texts", "de")]
    connection = scored({"en": [3, 2, 3.5], "de": [3, 2, 4]}, run_tags("run", [1, 2, 3]), unfinished=unfinished)
    assert outcomes(connection) == {"en": (1, "worse"), "de": (2, "unfinished")}
    assert said(connection)[0].endswith("In 1 language, too many responses ran out of tokens to compare them.")


def test_the_default_baseline_is_the_first_checkpoint_with_the_data_set_and_never_a_later_one():
    tags = run_tags("a", [30, 20, 10]) | run_tags("b", [1, 2])
    found = items([*tags], ["en"], np.ones((5, 1, 2)))
    found = pd.concat([found, found[found["model"].isin(["a-30", "a-20"])].assign(dataset="new")])
    connection = score(duckdb.connect(), found, tags)
    assert set(connection.sql("select dataset, model, baseline from language_differences").fetchall()) == {
        *(("texts", "a-30", "a-10"), ("texts", "a-20", "a-10"), ("new", "a-30", "a-20")),
        *(("texts", "b-2", "b-1"), ("texts", "b-1", "a-30")),
    }


def test_a_base_model_that_is_listed_after_its_series_is_not_set_against_it():
    connection = scored({"en": [3, 4]}, run_tags("run", [1]) | {"base": {}}, baselines={"run-1": "base"})
    assert connection.sql("select model, baseline from language_differences").fetchall() == [("run-1", "base")]


def test_two_series_never_share_a_line_and_steps_without_a_series_keep_theirs():
    tags = run_tags("a", [1]) | run_tags("b", [2]) | {"a-3": {"series": "a", "step": 3, "epoch": 1}}
    tags |= {"x": {"step": 1, "seen": 8}, "y": {"step": 2.5, "seen": 20}, "last": {"series": "a", "step": "last"}}
    tags |= {name: {"series": "twice", "step": 1} for name in "pq"}
    found = {row["model"]: row["series"] for row in checkpoints(tags)}
    assert found == {"a-1": "a", "b-2": "b", "a-3": "a", "x": "Models", "y": "Models"}


def drifting(draw, shape):
    """Returns noise of deviation 1 that is correlated 0.8 from one checkpoint, along the first axis, to the next."""
    noise = draw.normal(size=shape)
    noise[0] /= 0.6
    return signal.lfilter([0.6], [1, -0.8], noise, axis=0)


def simulated(metric, n_runs, n_steps, n_languages, n_items, jitter, peak=0):
    """Returns the outcomes of independent runs, shaped (runs, languages). The first language peaks halfway.

    Each item's score drifts from step to step, and so, by `jitter`, do all the items of a language together.
    """
    draw, shape = np.random.default_rng(0), (n_steps, n_runs, n_languages, n_items)
    merit = jitter * (drifting(draw, (*shape[:2], 1, 1)) + drifting(draw, (*shape[:3], 1))) / np.sqrt(2)
    merit[:, :, 0] -= peak * abs(np.linspace(-1, 1, n_steps))[:, None, None]
    ease, own = draw.normal(size=shape[1:]), drifting(draw, shape)
    parts = ease + 0.6 * own + merit > 0 if metric == "accuracy" else 2 * np.exp(0.2 * ease + 0.02 * own - merit)
    tags = {f"{run}-{step}": {"series": f"{run:04}", "step": step} for step in range(n_steps) for run in range(n_runs)}
    found = items([*tags], [f"{at:02}" for at in range(n_languages)], parts.reshape(-1, *shape[2:]), metric)
    # Each model as its own baseline leaves only the comparisons with the best step.
    connection = score(duckdb.connect(), found, tags, {model: model for model in tags}, has_intervals=False)
    return connection.table("best_steps").df()["outcome"].to_numpy(str).reshape(n_runs, n_languages)


@pytest.mark.parametrize(("metric", "jitter", "peak"), [("accuracy", 0.05, 2.5), ("bits_per_byte", 0.003, 0.1)])
def test_the_best_of_50_noisy_steps_is_seldom_called_better_and_a_real_peak_is_found(metric, jitter, peak):
    assert (simulated(metric, 40, 50, 2, 40, jitter) == "worse").any(axis=1).mean() <= 0.05
    assert (simulated(metric, 10, 50, 2, 40, jitter, peak)[:, 0] == "worse").mean() >= 0.9
