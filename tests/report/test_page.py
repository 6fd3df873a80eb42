import html
import json
import re

import altair as alt
import numpy as np
import pyarrow as pa
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

from glottoscope.report import samples
from glottoscope.report.clustering import language_trees
from glottoscope.report.page import render_report
from glottoscope.report.queries import thinned
from glottoscope.report.sections.conditions import conditions_section
from glottoscope.report.sections.fidelity import fidelity_section
from glottoscope.report.sections.records import checks_section
from glottoscope.report.sections.summary import summary_section
from glottoscope.report.tags import places_on_curves
from tests.report.warehouses import add_conditions, keep_only, replace_everywhere


def text_of(page, element_id):
    """The visible text of a section, figure or paragraph."""
    element = re.search(rf'<(\w+)[^>]* id="{element_id}".*?</\1>', page, re.DOTALL)[0]
    without_data = re.sub("<script.*?</script>", "", element, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", without_data)).split())


def test_every_chart_is_valid_vega_lite(mixed_workspace):
    page = (mixed_workspace / "report.html").read_text(encoding="utf-8")
    data = map(json.loads, re.findall(r'<script type="application/json" id="[\w-]+-data">({.*?)</script>', page))
    specs = [own["charts"][0][1] for own in data if "charts" in own]
    assert len(specs) > 30
    for spec in specs:
        (alt.FacetChart if "facet" in spec else alt.LayerChart if "layer" in spec else alt.Chart).validate(spec)


def test_the_tables_hold_the_warehouses_figures(warehouse):
    keep_only(
        warehouse,
        *("fidelity_by_model", "switch_scores", "identifier_recall_by_script", "left_out", "provenance"),
        "language_profile",
    )
    warehouse.execute("""
        update fidelity_by_model set genus_fidelity_all = 0.1734, genus_fidelity_all_low = 0.15,
            genus_fidelity_all_high = 0.2,
            genus_fidelity = 1, genus_fidelity_low = 1, genus_fidelity_high = 1,
            n_genus_fidelity = 12, language_fidelity = null where model = 'imported';
        update switch_scores set switch_in_with_self = 0.889, switch_in_with_self_low = 0.8,
            switch_in_with_self_high = 0.9, switch_in = 0.455, switch_in_low = 0.4, switch_in_high = 0.5,
            n_correct = 4573, n_languages = 67, n_genera = 25 where model = 'imported' and threshold = 1;
        update identifier_recall_by_script set is_genus_recognised = false where language = 'fi';
        insert into judge_exams values ('imported', 'the-judge', 0.925, 0.9, 120, 111, 2, 30);
    """)
    page = render_report(warehouse)
    assert "imported starter – 100.0 no interval n = 12 17.3 15.0–20.0 n = 288" in text_of(page, "fidelity-table")
    assert "imported starter 88.9 80.0–90.0 45.5 40.0–50.0" in text_of(page, "switch-table")
    assert "imported starter 4,573 codes: 67, genera: 25" in text_of(page, "kept-table")
    assert "imported the-judge 92.5 90.0 120 2 30" in text_of(page, "judge-table")
    assert "Finnish" in text_of(page, "identifier-table")
    for reason, n_items in warehouse.sql("select reason, n_items from left_out").fetchall():
        assert f"{reason} {n_items:,}" in text_of(page, "left-out-table")
    for (fingerprint,) in warehouse.sql("select fingerprint from provenance").fetchall():
        assert fingerprint in text_of(page, "provenance")
    assert page == render_report(warehouse)


def test_the_sample_has_whole_responses_of_each_outcome_and_is_bounded(warehouse, monkeypatch):
    warehouse.execute("""
        delete from responses where (model, language) != ('imported', 'de');
        update responses set is_correct = null, is_line_pass = question_id != 'q02',
            is_same_language = question_id != 'q01', kind = if(question_id = 'q03', 'echo', 'answer'),
            response = question_id || repeat('x', 1000), prompt = null;
    """)

    def sample():
        found = samples.sampled_responses(warehouse)["imported", "de"]
        assert {len(row["response"]) for outcome in found for row in outcome["responses"]} == {1003}
        return [(outcome["title"].split(":")[0], outcome["n"], len(outcome["responses"])) for outcome in found]

    rare = [("In another language", 1, 1), ("With a line in another language", 1, 1), ("Echo", 1, 1)]
    assert sample() == [*rare, ("In the language asked for", 9, 3)]
    monkeypatch.setattr(samples, "MOST_BYTES", 4000)
    assert sample() == [*rare, ("In the language asked for", 9, 0)]


def test_the_kinds_of_a_language_add_up_and_agree_with_the_fidelity_table(warehouse):
    figure = next(block for block in fidelity_section(warehouse).blocks if block.id == "kinds-by-language")
    query = "select model, language, echo_share, unclear_share from fidelity_by_language"
    stored = {(model, language): shares for model, language, *shares in warehouse.sql(query).fetchall()}
    found = figure.source.table.to_pylist()
    assert len(found) == len(stored) == 48
    for row in found:
        assert [row["echo"], row["unclear"]] == pytest.approx(stored[row["model"], row["language"]])
        assert sum(value for value in row.values() if isinstance(value, float)) == pytest.approx(1)


def test_the_cross_lingual_task_is_described_as_it_is_and_checks_ask_for_nothing(warehouse):
    replace_everywhere(warehouse, "starter", "crosslingual")
    assert (
        "asks in English for an answer in another"
        in summary_section(warehouse).blocks[0].data["Questions: crosslingual"]
    )
    warehouse.execute("delete from identifier_recall_by_script")
    assert not any("`questions`" in block for block in checks_section(warehouse).blocks if isinstance(block, str))


@pytest.mark.parametrize(
    ("low", "n_questions", "verdict"), [(0.05, 20, "clear"), (0, 20, "not clear"), (0.05, 19, "too few questions")]
)
def test_a_condition_is_set_beside_the_plain_model(warehouse, low, n_questions, verdict):
    assert conditions_section(warehouse).blocks[0].rows == []
    add_conditions(warehouse)
    warehouse.execute(
        "update model_differences set value_a = 0.5, value_b = 0.4, difference = 0.1, difference_low = ?, "
        "difference_high = 0.2, n_questions = ? where model_a = 'imported' and metric = 'accuracy'",
        [low, n_questions],
    )
    plain, told = conditions_section(warehouse).blocks[0].rows
    assert (plain[0].text, plain[-1], told[0].text, told[1]) == ("decoder", None, "imported", "system: Be brief.")
    assert told[-1].text == "+10.0" and told[-1].detail.splitlines()[::2] == ["from 40.0 to 50.0", verdict]


def test_other_tags_part_the_curves_unless_they_move_with_the_tag():
    tags = {
        f"{run}{step}": {"step": step, "seen": 8 * step, "run": run, "is_new": True} for run in "ab" for step in (1, 2)
    }
    places = places_on_curves(tags | {"plain": {}, "named": {"step": "last"}})
    assert {place["tag"] for place in places} == {"step", "seen"}
    assert {place["model"]: place["series"] for place in places if place["tag"] == "step"} == {
        model: f"is_new: true, run: {model[0]}" for model in tags
    }


def test_the_language_tree_joins_at_the_distances_of_average_linkage():
    distances = squareform(pdist(np.random.default_rng(0).random((6, 3))))
    pairs = [
        {"language_a": f"l{a}", "language_b": f"l{b}", "centered_cosine": 1 - distances[a, b]}
        for a in range(6)
        for b in range(a + 1, 6)
    ]
    pairs.append({"language_a": "l0", "language_b": "stray", "centered_cosine": 0.99})
    table = pa.Table.from_pylist([{"model": "m", "unit": "word", "layer": 3} | pair for pair in pairs])
    nodes = language_trees(table, {f"l{at}": "Near" for at in range(6)}).to_pylist()
    leaves = {node["language"]: node for node in nodes if node["language"]}
    assert set(leaves) == {f"l{at}" for at in range(6)} and len(nodes) == 10
    assert sorted({node["parent_height"] for node in nodes}) == pytest.approx(
        linkage(squareform(distances), "average")[:, 2]
    )
    a, b = (leaves[f"l{at}"] for at in np.unravel_index((distances + 9 * np.eye(6)).argmin(), (6, 6)))
    assert a["parent_place"] == b["parent_place"] and abs(a["place"] - b["place"]) == pytest.approx(1 / 6)


def test_a_sample_and_missing_results_are_announced(warehouse):
    keep_only(warehouse, "tree_examples")
    page = render_report(warehouse)
    assert "small, model-written sample" in text_of(page, "sample")
    assert 'id="not-current"' not in page

    warehouse.execute("""
        update build set uses_sample_data = false;
        update analyses set status = 'not current', note = 'Run it again.'
            where model = 'encoder' and analysis = 'trees';
    """)
    page = render_report(warehouse)
    assert 'id="sample"' not in page and "model-written sample" not in page
    assert "encoder (trees)" in text_of(page, "not-current")
    assert "Inducing trees is not current for encoder. Run it again." in text_of(page, "trees")


def test_thinning_keeps_even_steps_and_each_models_last_layer(warehouse):
    query = "select model, range as layer from (values ('a', 31), ('b', 13)) models(model, n), range(n)"
    assert thinned(warehouse, query, 44) == (f"({query})", "")
    source, note = thinned(warehouse, query, 12)
    layers = warehouse.sql(f"select model, list(layer order by layer) from {source} group by model").fetchall()
    assert dict(layers) == {"a": [*range(0, 29, 4), 30], "b": [0, 4, 8, 12]}
    assert "one layer in 4" in note
