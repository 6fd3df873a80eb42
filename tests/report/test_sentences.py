import re

import pytest

from glottoscope.report.findings import findings
from glottoscope.report.sections.overview import overview_section
from glottoscope.report.sections.switching import switch_section
from glottoscope.report.sentences import sentences
from glottoscope.warehouse.wording import is_clear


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
        "update model_differences set metric = 'language_fidelity', difference_low = $1, difference_high = $2, "
        "difference = coalesce(($1::double + $2::double) / 2, 0), n_questions = $3 where metric = 'genus_fidelity_all'",
        [low, high, n_questions],
    )
    assert re.findall("this share is (.*?) that of imported", about(warehouse, "decoder")) == claim


@pytest.mark.parametrize(("n_comparisons", "expected"), [(1, True), (10, True), (1225, False)])
def test_a_difference_must_be_larger_among_many_comparisons(n_comparisons, expected):
    row = {"difference": -0.06, "difference_low": -0.1, "difference_high": -0.02}
    assert is_clear(row, "difference", 200, n_comparisons) == expected


def test_a_tiny_sample_is_not_certainty(warehouse):
    warehouse.execute("update answer_headlines set accuracy = 1, accuracy_low = 1, accuracy_high = 1")
    assert "100.0% (no interval) were correct" in about(warehouse, "imported")
    assert "too few questions (12)" in about(warehouse, "imported")


def test_a_claim_about_syntax_rests_on_the_partial_r(warehouse):
    warehouse.execute("""
        update structure_headlines set r = 0.9, r_surface = 0.5, r_partial = 0.25,
            n_layers_significant = (signal = 'word' and model = 'encoder')::int,
            q_study = if(signal = 'word' and model = 'encoder', 0.04, 1)
    """)
    figures = "median partial r +0.25, raw r +0.90, tokenizer alone +0.50; 13 languages"
    warehouse.execute("update typology_correlations set r_partial = if(layer = 1, 0.4, 0.25)")
    assert f"word vectors (1 of 3 layers at q < 0.05; {figures}; highest at layer 1)." in about(warehouse, "encoder")
    assert "It is highest at layer 1 (+0.40)." in found(warehouse)["Grammar inside the model"]
    assert "closer" not in about(warehouse, "decoder")
    assert "No layer shows a significant link with syntax, beyond" in about(warehouse, "decoder")
    warehouse.execute("update structure_headlines set q_study = 0.06")
    assert "closer" not in about(warehouse, "encoder")
    assert re.search(r"could be chance, among the study's \d\d tests of syntax", about(warehouse, "encoder"))


def test_a_raw_r_of_three_languages_claims_nothing(warehouse):
    warehouse.execute("""
        update structure_headlines set r = 0.976, r_surface = 0.99, r_partial = null, n_languages = 3,
            n_layers_tested = 0, n_layers_significant = 0, q_study = null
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
    assert not any(isinstance(block, str) for block in overview_section(warehouse).blocks)
    warehouse.execute("update models set dtype = 'bfloat16' where model = 'decoder'")
    assert "different precisions (decoder in bfloat16; encoder in float32)" in overview_section(warehouse).blocks[2]


def found(warehouse):
    return {finding.topic: finding.text for finding in findings(warehouse)}


def test_the_findings_claim_no_link_for_random_models(warehouse):
    said = found(warehouse)
    assert said["Grammar inside the model"].startswith("For decoder and encoder, there is no clear evidence")
    assert said["Knowledge shared by relatives"].startswith("There is no clear evidence")
    assert "Vectors and behaviour" not in said
    assert "closer" not in about(warehouse, "decoder") + about(warehouse, "encoder")


def test_a_finding_rests_on_q_and_not_on_a_raw_r(warehouse):
    warehouse.execute("""
        update structure_headlines set r = 0.99, r_partial = 0.25, n_layers_significant = (signal = 'probe')::int,
            q_study = if(model = 'encoder' and signal = 'probe', 0.04, 0.06);
        update geometry_links set r = 0.99, r_partial = 0.5, p_partial = 0.001, q_partial = 0.04;
    """)
    said = found(warehouse)
    assert said["Grammar inside the model"].startswith("In some layers of encoder, languages with similar syntax")
    assert "probe transfer, the median partial r over layers is +0.25" in said["Grammar inside the model"]
    assert said["Grammar inside the model"].endswith("For decoder, there is no clear evidence of that.")
    warehouse.execute("update structure_headlines set n_layers_significant = 2 where signal = 'probe'")
    assert found(warehouse)["Grammar inside the model"].startswith("Inside encoder, ")
    warehouse.execute("delete from geometry_links where model != 'decoder'")
    assert "Vectors and behaviour" not in found(warehouse)
    warehouse.execute("update geometry_links set q_partial = 0.001 where behaviour = 'rankc' and layer = 1")
    assert "go with ranking facts alike in decoder (3 of 3 layers" in found(warehouse)["Vectors and behaviour"]


def test_a_link_with_behaviour_allows_for_the_number_of_models(warehouse):
    warehouse.execute("""
        delete from geometry_links where model != 'decoder' or behaviour != 'rankc';
        update geometry_links set r_partial = 0.5, q_partial = 0.01;
    """)
    assert "Vectors and behaviour" in found(warehouse)
    warehouse.execute("""
        insert into geometry_links select geometry_links.* replace ('other' || range as model, 0.9 as q_partial)
        from geometry_links, range(9)
    """)
    assert "Vectors and behaviour" not in found(warehouse)


def test_no_model_is_featured_among_many_without_evidence(warehouse):
    warehouse.execute("""
        update answer_headlines set genus_lift = 0.01, genus_lift_q = 0.5;
        insert into answer_headlines
        select answer_headlines.* replace ('lucky' || range as model, 0.1 as genus_lift_q, 0.99 as accuracy)
        from answer_headlines, range(5) where model = 'imported';
    """)
    said = found(warehouse)
    assert "q = 0.100" in said["Knowledge shared by relatives"] and "99.0%" in said["Being right"]
    assert "lucky" not in said["Knowledge shared by relatives"] + said["Being right"]


def test_q_study_allows_for_every_signal_of_every_model(warehouse):
    table = warehouse.sql("from structure_headlines where feature_set = 'syntax' and n_layers_tested > 0").df()
    assert table["model"].nunique() == 2
    assert list(table["q_study"]) == pytest.approx(list((table["lowest_q_partial"].fillna(1) * len(table)).clip(0, 1)))


def test_findings_give_the_warehouses_figures_and_leave_english_out(warehouse):
    warehouse.execute("""
        update language_profile set premium = case when model != 'decoder' then null when language = 'en' then 1
            when language = 'ko' then 9.5 when language = 'fr' then 2 when language = 'es' then 3 end;
        update answer_headlines set language_fidelity = if(model = 'imported', 0.9996, null);
    """)
    said = found(warehouse)
    costs = "needs 3.00 times as many subwords for decoder. Korean needs the most, 9.50 times as many."
    assert costs in said["What a language costs"]
    assert "On starter: 99.96%" in said["Answering in the right language"]


def test_significant_trees_have_the_name_of_their_column(warehouse):
    warehouse.execute("""
        update structure_headlines set n_layers_significant = if(signal = 'attention_jsd_excess', 2, 0),
            q_study = if(signal = 'attention_jsd_excess', 0.01, 1)
    """)
    table, said = overview_section(warehouse).blocks[1], about(warehouse, "decoder")
    (name,) = re.findall(r"are closer, beyond shared subwords and scripts, in (.*?) \(2 of 2 layers", said)
    assert table.rows[0][table.columns.index(name.capitalize())].detail.startswith("2 of 2 layers")


@pytest.mark.parametrize(
    ("q", "shown"), [(0.0496, ["q = 0.0496", "Evidence"]), (0.18, ["q = 0.180", "No clear evidence"])]
)
def test_the_switch_section_concludes_from_q(warehouse, q, shown):
    warehouse.execute("update switch_scores set genus_lift = 0.1, genus_lift_p = 0.03, genus_lift_q = ?", [q])
    warehouse.execute("update answer_headlines set genus_lift = 0.1, genus_lift_q = ?", [q])
    blocks = {getattr(block, "id", None): block for block in switch_section(warehouse).blocks}
    *_, lift, verdict = blocks["switch-table"].tables[1].rows[0]
    assert [lift.detail, verdict] == shown
    ((conclusion,),) = blocks["switch-conclusion"].paragraphs.values()
    assert conclusion.startswith(f"There is {shown[1].lower()}") and shown[0] in conclusion
