import html
import json
import re

import altair as alt

from glottoscope.report.page import render_report
from glottoscope.report.queries import thinned
from tests.report.warehouses import enlarge, tables


def text_of(page, element_id):
    """The visible text of a section, figure or paragraph."""
    element = re.search(rf'<(\w+)[^>]* id="{element_id}".*?</\1>', page, re.DOTALL)[0]
    without_data = re.sub("<script.*?</script>", "", element, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", without_data)).split())


def test_every_chart_is_valid_vega_lite(mixed_workspace):
    page = (mixed_workspace / "report.html").read_text(encoding="utf-8")
    figures = list(map(json.loads, re.findall('<script type="application/json">(.*?)</script>', page)))
    assert len(figures) > 20
    for spec in (spec for figure in figures for spec in figure["charts"].values()):
        (alt.LayerChart if "layer" in spec else alt.Chart).validate(spec)


def test_the_tables_hold_the_warehouses_figures(warehouse):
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


def test_samples_are_switches_that_language_fidelity_counts(warehouse):
    warehouse.execute(
        "update responses set response = 'said in ' || language, is_switch = is_switch and language = 'es'"
    )
    samples = text_of(render_report(warehouse), "switched-responses")
    assert set(re.findall(r"said in (\w+)", samples)) == {"es"}


def test_a_sample_and_missing_results_are_announced(warehouse):
    page = render_report(warehouse)
    assert "small, model-written sample" in text_of(page, "sample")
    assert 'id="not-current"' not in page

    warehouse.execute("""
        update build set uses_sample_data = false;
        update analyses set status = 'not current', note = 'Run it again.'
            where model = 'encoder' and analysis = 'trees';
    """)
    page = render_report(warehouse)
    assert 'id="sample"' not in page and "<body>" in page
    assert "encoder (trees)" in text_of(page, "not-current")
    assert "Inducing trees is not current for encoder. Run it again." in text_of(page, "trees")


def test_an_analysis_that_did_not_run_gets_one_line(warehouse, visit):
    for table in set(tables(warehouse)) - {"analyses", "build"}:
        warehouse.execute(f"delete from {table}")
    warehouse.execute("update analyses set status = 'not applicable', note = 'Add `' || analysis || '`.'")
    page = visit(warehouse)
    for section in ("fidelity", "switching", "facts", "typology", "similarity", "probes", "trees"):
        assert page.locator(f"#{section} > :not(h2)").count() == 1
    assert page.locator("#probes p").inner_text() == "Probing did not run. Add probes."


def test_any_figure_may_be_null(warehouse, visit):
    columns = "select table_name, column_name from duckdb_columns() where data_type = 'DOUBLE' and not internal"
    for table, column in warehouse.sql(columns).fetchall():
        warehouse.execute(f'update {table} set "{column}" = null')
    page = visit(warehouse)
    assert "No answers were scored for decoder and imported" in page.locator("#switching").inner_text()
    assert not re.search(r"\b(nan|NaN|null|None%)", page.locator("main").inner_text())


def test_thinning_keeps_even_steps_and_each_models_last_layer(warehouse):
    query = "select model, range as layer from (values ('a', 31), ('b', 13)) models(model, n), range(n)"
    assert thinned(warehouse, query, 44) == (f"({query})", "")
    source, note = thinned(warehouse, query, 12)
    layers = warehouse.sql(f"select model, list(layer order by layer) from {source} group by model").fetchall()
    assert dict(layers) == {"a": [*range(0, 29, 4), 30], "b": [0, 4, 8, 12]}
    assert "one layer in 4" in note


def test_ten_models_in_137_languages_fit_in_20_mb(warehouse, visit, tmp_path):
    enlarge(warehouse, n_models=10)
    page = visit(warehouse)
    assert (tmp_path / "report.html").stat().st_size < 20_000_000

    figure = page.locator("#word-similarity")
    figure.scroll_into_view_if_needed()
    figure.locator("select[name=model]").select_option(label="model-9")
    page.wait_for_selector("#word-similarity[data-state=drawn]")
    assert figure.locator("select[name=layer] option").count() == 31
    assert figure.locator(".role-mark.mark-rect > *").count() == 107 * 106
