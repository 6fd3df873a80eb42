"""The page in a browser, for warehouses with planted figures, markup, nulls and size."""

import csv
import io
import re
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.report.pages import CHARTS, drawn, marks, saved
from tests.report.warehouses import add_conditions, enlarge, keep_only, replace_everywhere, tables

MARKUP = "</script><img src=x onerror=console.error(1)><!-- '\"\\ {{7*7}} &amp;"


def test_planted_figures_are_drawn_as_they_are(visit, warehouse):
    keep_only(
        warehouse,
        *("typology_correlations", "tree_examples", "genus_confusion", "probe_transfer", "language_profile"),
        *("answer_headlines", "fidelity_by_model"),
    )
    add_conditions(warehouse)
    warehouse.execute("""
        update typology_correlations set r_partial = 0.5, p_partial = 0.001,
            q_partial = if(layer = 1 and feature_set = 'syntax', 0.0496, 0.05);
        update language_profile set premium = null where language = 'ko';
        delete from genus_confusion;
        insert into genus_confusion by name
            select 'decoder' as model, 'starter' as dataset, 'Slavic' as prompt_genus, 'Rare' as response_genus,
                9 as n_responses, 0.9 as share
            union all select 'decoder', 'starter', 'Indic', 'Common ' || range, 100, 0.2 from range(5);
        update answer_headlines set language_fidelity = if(model = 'decoder', 0.25, 0.75) where dataset = 'starter';
    """)
    for language, words in {"he": ["שלום", "עולם", "גדול"], "zh": ["你好", "大", "世界"]}.items():
        tree = "(X {} (X {} {}))".format(*words)
        warehouse.execute(
            "update tree_examples set text = ?, induced_tree = ?, gold_tree = ? where language = ?",
            [" ".join(words), tree, tree, language],
        )
    page = visit(warehouse)

    # All five lines lie on each other. The significant point must be the one that is seen.
    figure = drawn(page, "r-by-layer")
    on_top = figure.locator(".role-mark.mark-symbol > *").evaluate_all("""marks => marks.map(mark => {
        const { x, y, width, height } = mark.getBoundingClientRect();
        const top = document.elementFromPoint(x + width / 2, y + height / 2);
        return [mark.__data__.datum.layer, top.getAttribute("fill")].join();
    })""")
    assert set(on_top) == {"0,#ffffff", "1,#0072b2", "2,#ffffff"}
    figure.locator(".role-mark.mark-symbol > *").last.hover(force=True)
    assert re.search(r"q\s+0.0496", page.locator("#vg-tooltip-element.visible").inner_text())
    assert {dot["layer"] for dot in marks(drawn(page, "r-by-model"), "text")} == {1}

    figure = drawn(page, "r-lines", chart="Raw r")
    assert figure.locator(".mark-area.role-mark path").count() == 2
    assert figure.locator(".mark-line.role-mark path[stroke-dasharray]").count() == 2

    assert drawn(page, "answered-in").locator(".mark-text.role-mark text").all_text_contents() == ["Rare"]
    assert drawn(page, "token-costs").locator("svg text", has_text="undefined").count() == 1
    points = marks(drawn(page, "tag-curves", chart="Logarithmic scale"), "symbol")
    assert [(point["tag_value"], point["value"]) for point in points] == [(1e-7, 0.25), (3e-7, 0.75)]
    assert {dot["model"] for dot in marks(drawn(page, "by-condition"), "symbol")} == {"decoder", "imported"}

    names = drawn(page, "probe-transfer").locator(".role-axis-label").last.locator("text").all_text_contents()
    genus_of = dict(warehouse.sql("select name, genus from languages").fetchall())
    genera = [genus_of[name] for name in names]
    assert len(names) == 13 and genera == sorted(genera, key=genera.index)

    for name, from_left in {"Hebrew": ["גדול", "עולם", "שלום"], "Chinese": ["你好", "大", "世界"]}.items():
        texts = sorted(marks(drawn(page, "tree-example", language_name=name), "text"), key=lambda text: text["x"])
        assert [text["text"] for text in texts if text["part"] == "word"] == from_left * 2


def test_markup_in_names_and_responses_stays_text(visit, warehouse):
    add_conditions(warehouse)
    warehouse.execute("update genus_confusion set model = 'decoder'")  # whose own responses have no language
    model = f"=decoder{MARKUP}"
    replace_everywhere(warehouse, "decoder", model)
    for name in ("starter", "Germanic", "English", "cld2", "./decoder", "Latn"):
        replace_everywhere(warehouse, name, name + MARKUP)
    replace_everywhere(warehouse, "encoder", "constructor")
    response = f"مرحبا بالعالم\n\n你好 {MARKUP} " * 50
    warehouse.execute("update responses set response = ?, prompt = ?", [response, MARKUP])
    warehouse.execute("update tree_examples set gold_tree = '(X </script> <img/src=x>)'")
    warehouse.execute("update provenance set details = json_object('credit', ?)", [MARKUP])
    warehouse.execute("update models set tags = json_object($1, length(model), 'run', $1)", [MARKUP])
    warehouse.execute("update left_out set reason = ?", [MARKUP])
    warehouse.execute("update analyses set note = ?", [f"`{MARKUP}`"])

    page = visit(warehouse, "#language=en")
    quote = page.locator(".response").first
    assert quote.text_content() == response
    assert quote.evaluate("quote => getComputedStyle(quote).direction") == "rtl"
    assert len(warehouse.sql(page.locator(".responses-query").text_content()).fetchall()) == 12
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".figure[data-state=drawn]").count() == len(CHARTS) + 2
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    for name in ("measured", "findings", "answers-table", "in-words", "conditions-table"):
        assert model in page.locator(f"#{name}").inner_text()
    assert "<img/src=x>" in page.locator("#tree-example svg").text_content()

    figure = drawn(page, "answered-in", model=model)
    name, svg = saved(page, figure, "SVG")
    assert re.fullmatch(r"answered-in_decoder-script-img[\w.-]+\.svg", name)
    assert MARKUP in "".join(ElementTree.fromstring(svg).itertext())
    figure.get_by_text("Values", exact=True).click()
    _, values = saved(page, figure, "CSV")
    assert {row["model"] for row in csv.DictReader(io.StringIO(values.decode()))} == {f"'{model}"}
    drawn(page, "r-by-model").locator(".role-mark.mark-rect > *").last.hover(force=True)
    assert re.search("decoder</script>|constructor", page.locator("#vg-tooltip-element.visible").inner_text())
    assert page.locator("img").count() == 0


def test_any_figure_may_be_null(warehouse, visit):
    warehouse.execute("delete from resource_residuals")  # which has rows only where its figures are defined
    columns = "select table_name, column_name from duckdb_columns() where data_type = 'DOUBLE' and not internal"
    for table, column in warehouse.sql(columns).fetchall():
        warehouse.execute(f'update {table} set "{column}" = null')
    page = visit(warehouse, "#language=fr")
    expect(page.locator("#language-view h3")).to_be_visible()
    assert "No answers were scored for decoder and imported" in page.locator("#switching").inner_text()
    assert not re.search(r"\b(nan|NaN|null|None%)", page.locator("main").inner_text())
    cells = drawn(page, "switch-matrix").locator(".role-mark.mark-rect > *")
    assert set(cells.evaluate_all("cells => cells.map(cell => cell.getAttribute('fill'))")) == {"transparent"}


def test_an_analysis_that_did_not_run_gets_one_line(warehouse, visit):
    for table in set(tables(warehouse)) - {"analyses", "build"}:
        warehouse.execute(f"delete from {table}")
    warehouse.execute("update analyses set status = 'not applicable', note = 'Add `' || analysis || '`.'")
    page = visit(warehouse)
    page.wait_for_selector("body[data-state=ready]")
    lines = page.locator("#not-measured p").all_inner_texts()
    assert "Probing did not run. Add probes." in lines and sum("did not run" in line for line in lines) == 9
    assert page.locator("#probes, #atlas, .figure").count() == 0


def test_ten_models_in_200_languages_fit_in_20_mb_and_the_first_screen_comes_first(warehouse, visit, tmp_path):
    enlarge(warehouse, n_models=10)
    when_ready = """new MutationObserver(() => window.readyAt ??= document.body?.dataset.state && performance.now())
        .observe(document, { subtree: true, attributeFilter: ["data-state"] })"""
    page = visit(warehouse, "#model=model-9", script=when_ready)
    assert (tmp_path / "report.html").stat().st_size < 20_000_000
    page.wait_for_selector("body[data-state=ready]")
    painted_at = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime")
    assert painted_at < page.evaluate("readyAt") / 2
    assert page.locator(".chart > *").count() == 0

    figure = drawn(page, "token-costs")
    assert figure.locator("svg text", has_text="Language ").count() == 200
    assert figure.locator("svg").bounding_box()["height"] < 1000
    figure = drawn(page, "sentence-similarity")
    assert "only one layer in" in figure.inner_text()
    figure.get_by_text("Values", exact=True).click()
    expect(figure.locator(".values .hint")).to_contain_text("of 19,900 rows")
