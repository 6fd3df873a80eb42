import re

import pytest

from glottoscope.report.page import render_report
from glottoscope.report.sentences import sentences


def about(warehouse, model):
    return " ".join(sentences(warehouse)[model])


@pytest.mark.parametrize(
    ("low", "high", "n_questions", "claim"),
    [
        (0.02, 0.1, 200, ["above"]),
        (-0.1, -0.02, 200, ["below"]),
        (-0.01, 0.1, 200, ["not clearly different from"]),
        (0, 0.1, 200, ["not clearly different from"]),
        (0.1, 0.1, 200, ["not clearly different from"]),
        (None, None, 200, ["not clearly different from"]),
        (0.02, 0.1, 5, []),
    ],
)
def test_models_are_ranked_only_by_a_paired_interval(warehouse, low, high, n_questions, claim):
    warehouse.execute("update answer_headlines set language_fidelity = 0.5 where dataset = 'starter'")
    warehouse.execute(
        "update model_differences set metric = 'language_fidelity', difference_low = ?, difference_high = ?, "
        "n_questions = ? where metric = 'genus_fidelity_all'",
        [low, high, n_questions],
    )
    assert re.findall("this share is (.*?) that of imported", about(warehouse, "decoder")) == claim


def test_a_tiny_sample_is_not_certainty(warehouse):
    warehouse.execute("update answer_headlines set accuracy = 1, accuracy_low = 1, accuracy_high = 1")
    assert "100.0% (no interval) were correct" in about(warehouse, "imported")
    assert "too few questions (12)" in about(warehouse, "imported")


def test_a_claim_about_syntax_rests_on_the_partial_r(warehouse):
    warehouse.execute("""
        update structure_headlines set r = 0.9, r_surface = 0.5, r_partial = 0.25, lowest_q_partial = 0.005,
            n_layers_significant = (signal = 'word' and model = 'encoder')::int
    """)
    figures = "median partial r +0.25, raw r +0.90, tokenizer alone +0.50; 13 languages"
    assert f"scripts (q < 0.01), in word vectors (1 of 3 layers; {figures})." in about(warehouse, "encoder")
    assert "closer" not in about(warehouse, "decoder")
    assert "No layer shows a significant link with syntax, beyond" in about(warehouse, "decoder")
    warehouse.execute("update structure_headlines set lowest_q_partial = 0.04")
    assert "closer" not in about(warehouse, "encoder")
    assert "could be chance, as 5 signals were tested" in about(warehouse, "encoder")


def test_a_raw_r_of_three_languages_claims_nothing(warehouse):
    warehouse.execute("""
        update structure_headlines set r = 0.976, r_surface = 0.99, r_partial = null, n_languages = 3,
            n_layers_tested = 0, n_layers_significant = 0
    """)
    said = about(warehouse, "encoder")
    assert "cannot be told from its tokenizer in word vectors (raw r +0.98, tokenizer alone +0.99; 3 languages)" in said
    assert "closer" not in said and "No layer" not in said


@pytest.mark.parametrize(("lift", "q", "is_evidence"), [(0.05, 0.04, True), (0.05, 0.06, False), (-0.05, 0.04, False)])
def test_a_claim_about_the_genus_rests_on_the_lifts_q(warehouse, lift, q, is_evidence):
    warehouse.execute("update answer_headlines set genus_lift = ?, genus_lift_q = ?", [lift, q])
    said = about(warehouse, "imported")
    assert f"5.0 points, q = {q:.3f}" in said
    assert ("There is evidence" in said) == is_evidence


def test_a_comparison_across_precisions_says_so(warehouse):
    assert "different precisions" not in render_report(warehouse)
    warehouse.execute("update models set dtype = 'bfloat16' where model = 'decoder'")
    assert "different precisions (decoder in bfloat16; encoder in float32)" in render_report(warehouse)
