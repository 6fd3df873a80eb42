import re
from xml.etree import ElementTree

import pytest

from tests.report.warehouses import replace_everywhere

CHARTS = """
    differences fidelity-by-model fidelity-by-genus fidelity-by-language answered-in answered-in-by-model
    switch-by-model switch-matrix fact-accuracy fact-consistency r-by-layer r-by-model r-differences
    r-by-language probe-against-tree probe-tree-pairs word-similarity sentence-similarity probe-transfer tree-distances
    bracket-f1 tree-example
""".split()  # noqa: SIM905
MARKUP = "</script><img src=x onerror=console.error(1)><!-- '\"\\ {{7*7}} &amp;"


def drawn(page, name, **choices):
    figure = page.locator(f"#{name}")
    figure.scroll_into_view_if_needed()
    for selector, label in choices.items():
        figure.locator(f"select[name={selector}]").select_option(label=label)
    page.wait_for_selector(f"#{name}:is([data-state=drawn], [data-state=failed])")
    assert figure.get_attribute("data-state") == "drawn", figure.inner_text()
    return figure


def marks(figure, kind):
    """The data behind each drawn mark."""
    found = figure.locator(f".role-mark.mark-{kind} > *")
    return found.evaluate_all("marks => marks.map(mark => mark.__data__.datum)")


def tooltip(page, mark):
    mark.hover(force=True)
    return page.locator("#vg-tooltip-element.visible").inner_text()


def saved(page, figure, kind):
    figure.locator("summary").click()
    with page.expect_download() as download:
        figure.get_by_text(f"Save as {kind}").click()
    assert download.value.suggested_filename == f"{figure.get_attribute('id')}.{kind.lower()}"
    return download.value.path().read_bytes()


def test_the_report_of_a_run_draws_every_chart_once_it_is_in_view(visit, mixed_workspace):
    page = visit(mixed_workspace / "report.html")
    assert page.locator(".figure").evaluate_all("figures => figures.map(figure => figure.id)") == CHARTS
    assert page.locator("#tree-example svg").count() == 0
    for name in CHARTS:
        figure = drawn(page, name)
        for view in figure.locator("select[name=chart] option").all_text_contents():
            if view:
                drawn(page, name, chart=view)
            assert figure.locator(".role-mark > *").count() > 1, (name, view)
            assert not re.search("NaN|undefined|null", figure.locator("svg.marks").text_content()), (
                name,
                view,
            )
        assert "model-written sample" in figure.locator("svg.marks").text_content()


def test_selectors_show_the_warehouses_figures(visit, warehouse):
    page = visit(warehouse)
    for model, layer in [("decoder", 0), ("decoder", 2), ("encoder", 2)]:
        figure = drawn(page, "word-similarity", model=model, layer=str(layer))
        stored = warehouse.execute(
            "select language_a || language_b, cosine from language_similarity "
            "where model = ? and layer = ? and unit = 'word'",
            [model, layer],
        ).fetchall()
        shown = {cell["language_a"] + cell["language_b"]: cell["cosine"] for cell in marks(figure, "rect")}
        assert shown == pytest.approx(dict(stored), abs=1e-6)
        assert f"Layer: {layer}" in figure.locator("svg.marks").text_content()

    for index, threshold in enumerate((1, 6)):
        figure = drawn(page, "switch-matrix", model="imported", threshold=str(threshold))
        stored = warehouse.execute(
            "select source_genus || target_genus, score from switch_matrix where model = 'imported' and threshold = ?",
            [threshold],
        ).fetchall()
        assert any(score is None for _, score in stored)
        shown = {cell["source_genus"] + cell["target_genus"]: cell["score"] for cell in marks(figure, "rect")}
        assert shown == pytest.approx(dict(stored), abs=1e-6)

        page.locator("#switch-table select").select_option(str(threshold))
        panels = page.locator("#switch-table .panel").all()
        assert [panel.is_visible() for panel in panels] == [index == 0, index == 1]


def test_languages_are_grouped_by_genus(visit, warehouse):
    figure = drawn(visit(warehouse), "probe-transfer")
    names = figure.locator(".role-axis-label").last.locator("text").all_text_contents()
    genus_of = dict(warehouse.sql("select name, genus from languages").fetchall())
    genera = [genus_of[name] for name in names]
    assert len(names) == 13
    assert genera == sorted(genera, key=genera.index)


def test_significance_is_marked_by_q_and_not_by_p(visit, warehouse):
    warehouse.execute("update typology_correlations set p_partial = 0.001, q_partial = if(layer = 1, 0.01, 0.05)")
    page = visit(warehouse)
    figure = drawn(page, "r-by-layer")
    hollow = figure.locator(".role-mark.mark-symbol > [fill=white]")
    assert set(hollow.evaluate_all("marks => marks.map(mark => mark.__data__.datum.layer)")) == {0, 2}
    assert re.search(r"q\s+0.050", tooltip(page, hollow.last))
    assert {dot["layer"] for dot in marks(drawn(page, "r-by-model"), "text")} == {1}


def test_a_chart_is_saved_as_svg_and_png(visit, mixed_workspace):
    page = visit(mixed_workspace / "report.html")
    figure = drawn(page, "tree-distances", model="encoder")
    assert figure.locator(".vega-actions a").all_text_contents() == ["Save as SVG", "Save as PNG"]
    text = "".join(ElementTree.fromstring(saved(page, figure, "SVG")).itertext())
    assert "Model: encoder" in text and "Japanese" in text

    figure = drawn(page, "probe-transfer")
    png = saved(page, figure, "PNG")
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20]) > 1500


def test_a_right_to_left_tree_is_drawn_from_the_right(visit, warehouse):
    for language, words in {"he": ["שלום", "עולם", "גדול"], "zh": ["你好", "大", "世界"]}.items():
        tree = "(X {} (X {} {}))".format(*words)
        warehouse.execute(
            "update tree_examples set text = ?, induced_tree = ?, gold_tree = ? where language = ?",
            [" ".join(words), tree, tree, language],
        )
    page = visit(warehouse)
    for name, from_left in {"Hebrew": ["גדול", "עולם", "שלום"], "Chinese": ["你好", "大", "世界"]}.items():
        texts = sorted(marks(drawn(page, "tree-example", language_name=name), "text"), key=lambda text: text["x"])
        assert [text["text"] for text in texts if text["part"] == "word"] == from_left * 2


def test_markup_in_names_and_responses_stays_text(visit, warehouse):
    warehouse.execute("update genus_confusion set model = 'decoder'")  # whose own responses have no language
    for name in ("decoder", "starter", "Germanic", "English", "cld2"):
        replace_everywhere(warehouse, name, name + MARKUP)
    replace_everywhere(warehouse, "encoder", "constructor")
    response = f"مرحبا بالعالم 你好 {MARKUP}"
    warehouse.execute("update responses set response = ?, prompt = ?", [f"<think>no</think>{response}", MARKUP])
    warehouse.execute("update tree_examples set gold_tree = '(X </script> <img/src=x>)'")
    warehouse.execute("update provenance set details = json_object('credit', ?)", [MARKUP])
    warehouse.execute("update left_out set reason = ?", [MARKUP])
    warehouse.execute("update analyses set note = ?", [f"`{MARKUP}`"])

    page = visit(warehouse)
    for name in CHARTS:
        drawn(page, name)
    assert "decoder" + MARKUP in page.locator("#answers-table").inner_text()
    assert "decoder" + MARKUP in page.locator("#summary").inner_text()
    quote = page.locator(".response").first
    assert quote.text_content() == response
    assert quote.evaluate("quote => getComputedStyle(quote).direction") == "rtl"
    assert "<img/src=x>" in page.locator("#tree-example svg.marks").text_content()

    figure = drawn(page, "answered-in", model="decoder" + MARKUP)
    assert MARKUP in "".join(ElementTree.fromstring(saved(page, figure, "SVG")).itertext())
    assert MARKUP in tooltip(page, drawn(page, "r-by-model").locator(".role-mark.mark-rect > *").last)
    assert page.locator("img").count() == 0
