"""The lift's interval covers, its controls take away what a script or spelling gives, and its parts add up to it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from glottoscope.statistics.carry_over import carry_over, genus_lifts
from glottoscope.statistics.excess import summed_excess
from glottoscope.statistics.lift import genus_lift
from glottoscope.statistics.mantel import mantel_p
from glottoscope.statistics.pairs import Pairs
from glottoscope.statistics.partial import partial_statistics
from glottoscope.statistics.spelling import spelling_by_pair
from glottoscope.statistics.switch import switch_statistics

GENERA = np.repeat(np.arange(6), [4, 3, 3, 2, 2, 1])
LANGUAGES = np.array([f"l{number:02}" for number in range(len(GENERA))])
SCRIPTS = np.array([0, 0, 0, 0, 1, 1, 2, 2, 2, 2, 0, 0, 1, 1, 1])  # mostly that of the genus
BY_SCRIPT = [np.outer(own == SCRIPTS, own == SCRIPTS) for own in range(3)]


def simulated(seed, of_genus=0.0, of_script=0.0, n_questions=200):
    """Returns verdicts with guessing, and an ease that each genus or script shares. Relatives are alike in accuracy."""
    ability = np.array([1.5, -1, 0.5, -2, 0, 1])[GENERA] + np.sin(np.arange(len(GENERA)))
    draw = np.random.default_rng(seed)
    shared = (
        of_genus * draw.normal(size=(6, n_questions))[GENERA] + of_script * draw.normal(size=(3, n_questions))[SCRIPTS]
    )
    chance = 0.25 + 0.75 * expit(ability[:, None] + draw.normal(0, 2, n_questions) + shared)
    return (draw.random(chance.shape) < chance).astype(np.int8)


def lifts(n_runs, **effects):
    return pd.DataFrame(genus_lift(simulated(seed, **effects), LANGUAGES, GENERA, BY_SCRIPT) for seed in range(n_runs))


@pytest.mark.parametrize("effect", [0, 1.2])
def test_the_interval_covers_the_mean_lift_of_such_studies(effect):
    found = lifts(100, of_genus=effect)
    truth = found["value"].mean() if effect else 0
    assert 0.89 <= np.mean((found["low"] < truth) & (truth < found["high"])) < 1
    assert np.mean((found["p"] < 0.05) == (found["low"] > 0)) > 0.8


def test_the_partial_lift_drops_a_scripts_effect_and_keeps_a_genuss():
    of_script, of_genus = lifts(30, of_script=1.5).mean(), lifts(30, of_genus=1.2).mean()
    assert of_script["value"] > 0.008 and abs(of_script["partial"]) < 0.25 * of_script["value"]
    assert of_genus["partial"] == pytest.approx(of_genus["value"], rel=0.15)


def test_the_partial_lift_is_the_lift_without_controls_and_null_if_they_are_the_genera():
    verdicts = simulated(0, of_genus=1.2)
    alone = genus_lift(verdicts, LANGUAGES, GENERA, [np.ones((len(GENERA), len(GENERA)))])
    assert alone.partial == pytest.approx(alone.value, abs=1e-7)
    assert np.isnan(genus_lift(verdicts, LANGUAGES, GENERA, [GENERA[:, None] == GENERA]).partial)


def as_rows(verdicts):
    """Returns the rows of int_verdicts and int_kept_codes."""
    codes = pd.DataFrame({"prompt_code": LANGUAGES, "language": LANGUAGES, "genus": GENERA.astype(str)})
    codes = codes.assign(model="m", dataset="d", threshold=1)
    rows = codes.merge(pd.DataFrame({"question_id": np.arange(verdicts.shape[1]).astype(str)}), how="cross")
    return rows.assign(is_correct=verdicts.ravel() == 1), codes


def test_spelling_alone_makes_a_lift_that_the_prompts_take_away():
    rows, kept = as_rows(simulated(0, of_script=1.5, n_questions=1000))
    words = dict(zip(LANGUAGES, np.array(["wasser", "voda ide", "maji tele"])[SCRIPTS], strict=True))
    prompts = rows.assign(script="Latn", prompt=rows["prompt_code"].map(words))
    (row,) = switch_statistics(rows, kept, spelling_by_pair(prompts).to_pandas()).to_pylist()
    assert row["genus_lift_low"] > 0.005 and abs(row["genus_lift_partial"]) < 0.35 * row["genus_lift"]


def test_the_overlap_is_a_cosine_of_4_grams_without_the_instruction():
    texts = {"de": "Say: Wasser", "lb": "Say: WASSEr!?", "ru": "Say: вода", "sr": None}
    prompts = pd.DataFrame({"prompt_code": list(texts), "prompt": list(texts.values())})
    prompts = prompts.assign(model="m", dataset="d", question_id="1", script=["Latn", "Latn", "Cyrl", None])
    found = {(row["code_a"], row["code_b"]): row for row in spelling_by_pair(prompts).to_pylist()}
    # German has six 4-grams beyond the instruction's. Luxembourgish has those and two more.
    assert found["de", "lb"]["overlap"] == pytest.approx(6 / np.sqrt(6 * 8))
    assert (found["de", "ru"]["overlap"], found["de", "sr"]["overlap"]) == (0, None)
    assert {pair: row["shared_script"] for pair, row in found.items() if row["shared_script"]} == {("de", "lb"): "Latn"}


def test_the_pairs_and_the_genera_add_up_to_the_lift():
    verdicts = simulated(0, of_genus=1.2)
    rows, kept = as_rows(verdicts)
    pairs = carry_over(rows, kept, spelling_by_pair(rows.assign(script=None, prompt=None)).to_pandas()).to_pandas()
    assert len(pairs) == 15 * 14 and pairs["prompt_overlap"].isna().all()
    first, second = (pairs[side].map(kept.set_index("language")["genus"]) for side in ("language_a", "language_b"))

    def mean(is_kept):
        return np.average(pairs["excess"][is_kept], weights=pairs["n_trials"][is_kept])

    between = mean(first != second)
    assert mean(first == second) - between == pytest.approx(genus_lift(verdicts, LANGUAGES, GENERA).value, abs=1e-7)
    by_genus = genus_lifts(rows, kept).to_pylist()
    assert [row["n_languages"] for row in by_genus] == [4, 3, 3, 2, 2]
    for row in by_genus:
        assert row["lift"] == pytest.approx(mean((first == second) & (first == row["genus"])) - between, abs=1e-7)
        assert row["lift_low"] < row["lift"] < row["lift_high"]


def p_values(seed, **effects):
    """Returns p_partial and p_mantel of the signal `carry_over`, for a distance that is small between relatives."""
    excess, trials = summed_excess(simulated(seed, **effects), LANGUAGES)
    draw, (a, b) = np.random.default_rng([seed, 1]), np.triu_indices(len(GENERA), 1)
    places = draw.normal(size=(6, 10))[GENERA] + draw.normal(0, 0.3, (len(GENERA), 10))
    reference = np.linalg.norm(places[:, None] - places, axis=2)
    controls = np.column_stack([np.ones(len(a)), np.zeros(len(a)), SCRIPTS[a] != SCRIPTS[b]])
    pairs = Pairs(LANGUAGES, a, b, reference, -(excess / trials)[:, None], controls, np.array([0]))
    return partial_statistics(pairs)["p_partial"][0], mantel_p(reference, a, b, pairs.distances, pairs.orders)[0]


def test_the_correlation_with_a_distance_holds_its_level_and_finds_a_planted_one():
    def rejected(n_runs, **effects):
        return np.mean([np.less(p_values(seed, **effects), 0.05) for seed in range(n_runs)], axis=0)

    assert (rejected(150) <= 0.08).all()
    partial, raw = rejected(100, of_script=1.5)
    assert partial <= 0.08 < 0.2 < raw
    assert (rejected(10, of_genus=1.5, n_questions=1000) >= 0.8).all()
