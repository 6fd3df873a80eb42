"""Reading, printing and saving from the page of a real run."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from glottoscope.report.files import as_csv, as_latex, named_tables
from glottoscope.report.sections.languages import language_section
from tests.report.pages import CHARTS, drawn, marks, saved

A4_WIDTH = 688  # in CSS pixels, between the margins


@pytest.fixture
def report(mixed_workspace):
    return mixed_workspace / "report.html"


def test_the_first_screen_says_what_was_measured_and_found(visit, report):
    page = visit(report)
    measured = page.locator("#measured").inner_text()
    for said in ("3 models, in 25 languages", "encoder ./encoder", "12 questions, 24 languages", "30 sentences, 13"):
        assert said in measured
    assert page.locator("#findings li").count() == 5
    box = page.locator("#findings").bounding_box()
    assert box["y"] + box["height"] < 900
    defined = page.locator(".terms dt").all_text_contents()
    assert len(defined) == len(set(defined))
    assert {"Subword.", "Vector."} <= set(page.locator("#findings .terms dt").all_text_contents())
    assert page.locator(".figure").evaluate_all("figures => figures.map(figure => figure.id)") == CHARTS
    assert page.locator(".chart svg").count() == 0


def test_the_other_views_of_the_charts_are_drawn(visit, report):
    page = visit(report)
    for name in ("token-costs", "r-lines", "r-by-language", "language-tree", "word-similarity", "outcome-scatter"):
        *_, view = drawn(page, name).locator("select[name=chart] option").all_text_contents()
        figure = drawn(page, name, chart=view)
        assert figure.locator(".role-mark > *").count() > 5 and "NaN" not in figure.locator("svg").inner_html(), name


def test_printing_draws_every_chart_in_light_colours_and_cuts_nothing(visit, report):
    # By then the pages are laid out. This listener runs before the report's own.
    after_printing = """addEventListener("afterprint", () => {
        window.printed = Array.from(document.querySelectorAll(".figure[data-state=drawn] svg"), svg => [
            svg.closest("figure").id, svg.style.backgroundColor,
            svg.querySelectorAll(".role-mark > *").length > 1 && !/NaN|null/.test(svg.textContent),
        ]);
    })"""
    page = visit(report, color_scheme="dark", script=after_printing)
    assert page.pdf(format="A4").startswith(b"%PDF")
    assert page.evaluate("printed") == [[name, "rgb(255, 255, 255)", True] for name in CHARTS]

    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
    edges = "parts => parts.map(part => part.getBoundingClientRect().right)"
    assert A4_WIDTH - 1 < max(page.locator("table, .chart svg").evaluate_all(edges)) < A4_WIDTH + 1
    assert not page.locator("#bar").is_visible()


def test_a_phone_keeps_the_text_wide_and_the_labels_in_sight(visit, report):
    page = visit(report, width=390, has_touch=True, color_scheme="dark")
    assert page.locator("#findings").bounding_box()["width"] > 350
    assert page.locator("#in-words .paragraphs dd").first.bounding_box()["width"] > 330
    for name in ("fidelity-by-model", "token-costs", "r-lines", "language-tree"):
        figure = drawn(page, name)
        boxes = figure.locator("svg text").evaluate_all("texts => texts.map(text => text.getBoundingClientRect())")
        assert len(boxes) > 5 and all(0 <= box["left"] <= box["right"] <= 390 for box in boxes), name
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    figure = drawn(page, "word-similarity")
    figure.locator(".chart .mark-rect.role-mark > *").first.tap(force=True)
    expect(figure.locator("output")).to_contain_text("Cosine: ")
    figure.locator(".plot").evaluate("plot => plot.scrollLeft = 300")
    assert figure.locator(".chart svg").bounding_box()["x"] < -200
    assert 0 < figure.locator(".pinned text", has_text="Hebrew").last.bounding_box()["x"] < 100

    background = "part => getComputedStyle(part).backgroundColor"
    assert page.locator("body").evaluate(background) == "rgb(20, 24, 29)"
    assert figure.locator(".chart svg").evaluate(background) == "rgb(20, 24, 29)"
    page.get_by_label("Dark").uncheck()
    assert drawn(page, "word-similarity").locator(".chart svg").evaluate(background) == "rgb(255, 255, 255)"


def test_tab_reaches_every_chart_in_order_and_keys_read_its_values(visit, report, warehouse):
    page = visit(report)
    page.wait_for_selector("body[data-state=ready]")
    # Nothing comes into view, as for a reader who is faster than the drawing.
    page.add_style_tag(content="html, body { overflow: clip; height: 100% }")
    page.evaluate("window.stops = []; addEventListener('focusin', event => stops.push(event.target))")
    while not page.evaluate("stops.some(stop => stop.closest('#checks'))"):
        for _ in range(10):
            page.keyboard.press("Tab")
    assert page.evaluate("stops.filter(stop => stop.matches('.plot')).map(stop => stop.closest('figure').id)") == CHARTS
    assert page.evaluate("stops.filter(stop => stop.matches('td [data-language]')).length") == 1
    assert page.evaluate("stops.some(stop => stop.matches('#tree-example select[name=layer]'))")

    page.reload()
    figure = drawn(page, "r-lines", signal="Word vectors", chart="Raw r")
    figure.locator(".plot").focus()
    read = set()
    for _ in range(6):
        page.keyboard.press("ArrowRight")
        read.add(re.match(r"Line: (\w+).*Layer: (\d).*?Raw r: (\S+)", figure.locator("output").inner_text()).groups())
    stored = warehouse.sql("""
        select model, layer::varchar, replace(printf('%.3f', r), '-', '−') from typology_correlations
        where (signal, feature_set, scope) = ('word', 'syntax', 'matrix')
    """)
    assert read == set(stored.fetchall())
    figure.get_by_text("Values", exact=True).press("Enter")
    expect(figure.locator(".values tbody tr")).to_have_count(6)
    figure.get_by_label("Search").fill("encoder")
    expect(figure.locator(".values tbody tr")).to_have_count(3)


def test_the_address_keeps_the_view_and_charts_show_the_warehouses_figures(visit, report, warehouse):
    def shows(model, layer):
        figure = drawn(page, "word-similarity")
        stored = warehouse.execute(
            "select language_a || language_b, cosine from language_similarity "
            "where model = ? and layer = ? and unit = 'word'",
            [model, layer],
        ).fetchall()
        shown = {cell["language_a"] + cell["language_b"]: cell["cosine"] for cell in marks(figure, "rect")}
        assert shown == pytest.approx(dict(stored), abs=1e-6)
        assert figure.locator(".chosen").text_content() == f"Model: {model}  ·  Layer: {layer}"

    page = visit(report)
    shows("decoder", 1)
    page.get_by_role("navigation").get_by_text("Similarity").click()
    drawn(page, "word-similarity", model="encoder", layer="2")
    shows("encoder", 2)
    assert "Model: encoder" in page.locator("#probe-transfer .chosen").text_content()
    page.reload()
    expect(page.locator("#word-similarity")).to_be_in_viewport()
    shows("encoder", 2)
    page.get_by_role("navigation").get_by_text("Checks").click()
    assert page.url.endswith("word-similarity.layer=2") and "at=checks" in page.url

    page.goto(report.as_uri() + "#model=imported&switch-matrix.threshold=6&switch-table.threshold=6")
    shows("decoder", 1)
    assert page.locator("#word-similarity .stand-in").inner_text().startswith("There are no results for imported")
    query = "select source_genus || target_genus, score from switch_matrix where model = 'imported' and threshold = 6"
    stored = dict(warehouse.sql(query).fetchall())
    cells = marks(drawn(page, "switch-matrix"), "rect")
    assert None in stored.values()
    assert {cell["source_genus"] + cell["target_genus"]: cell["score"] for cell in cells} == pytest.approx(
        stored, abs=1e-6
    )
    assert [panel.is_visible() for panel in page.locator("#switch-table .panel").all()] == [False, True]

    page.goto(report.as_uri() + "#model=gone&word-similarity.layer=99")
    shows("decoder", 1)


def test_languages_sort_search_and_open(visit, report, warehouse):
    page = visit(report, "#model=imported")
    table, view = page.locator("#language-table"), page.locator("#language-view")
    names = table.locator(".panel:not([hidden]) tr:not([hidden]) td button")
    for direction in ("asc", "desc"):
        table.get_by_role("button", name="Language fidelity (%)").click()
        query = "select name from language_profile where model = 'imported' order by language_fidelity"
        ordered = [name for (name,) in warehouse.sql(f"{query} {direction} nulls last, name").fetchall()]
        assert names.all_text_contents() == ordered and ordered[-1] == "Malay"
    table.get_by_label("Search").fill("ROMANCE")
    page.reload()
    expect(names).to_have_text([name for name in ordered if name in ("French", "Italian", "Portuguese", "Spanish")])

    names.first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    name = names.nth(1).text_content()
    expect(view.locator("h3")).to_have_text(f"{name} in imported")
    expect(view.locator("h3")).to_be_focused()
    every = warehouse.sql(view.locator(".responses-query").text_content()).to_arrow_table()
    shown = view.locator(".response").all_text_contents()
    assert len(every) == 12 and len(shown) > 3 and set(shown) <= set(every["response"].to_pylist())
    assert sum(int(re.search(r": (\d+) ", line)[1]) for line in view.locator("summary").all_text_contents()) == 12

    page.locator("#bar [name=model]").select_option("encoder")
    expect(view.locator("h3")).to_have_text(f"{name} in encoder")
    nearest = warehouse.execute(
        """select b.name from language_similarity join languages a on language_a = a.language
        join languages b on language_b = b.language where (model, unit, a.name) = ('encoder', 'sentence', ?)
        group by b.name order by median(centered_cosine) desc limit 5""",
        [name],
    ).fetchall()
    neighbours = view.locator(".neighbours p").first.get_by_role("button")
    assert neighbours.all_text_contents() == [name for (name,) in nearest]
    neighbours.first.click()
    expect(view.locator("h3")).to_have_text(f"{nearest[0][0]} in encoder")
    page.go_back()
    expect(view.locator("h3")).to_have_text(f"{name} in encoder")


def test_tables_and_charts_are_saved_under_names_that_say_what_they_show(visit, report, warehouse):
    page = visit(report, "#model=encoder&theme=dark")
    table = dict(named_tables(language_section(warehouse).blocks[0]))["language-table_encoder"]
    place = page.locator("#language-table")
    assert saved(page, place, "CSV") == ("language-table_encoder.csv", as_csv(table).encode())
    assert saved(page, place, "LaTeX") == ("language-table_encoder.tex", as_latex(table, True).encode())
    assert place.locator(".panel:not([hidden]) .query pre").text_content() == table.source.query

    figure = drawn(page, "tree-distances", layer="1")
    name, svg = saved(page, figure, "SVG")
    assert name == "tree-distances_encoder_attention-jsd_layer-1_tree-distance.svg"
    text = "".join(ElementTree.fromstring(svg).itertext())
    assert all(part in text for part in ("Model: encoder", "Layer: 1", "Japanese", "model-written sample"))
    assert b"#14181d" not in svg
    _, png = saved(page, figure, "PNG")
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[16:20]) > 1500
