"""The report as a new user tries it. All the tests in the browser share one page, with planted scores."""

import csv
import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from glottoscope.report.contents import report_sections
from glottoscope.report.files import as_latex, named_tables
from glottoscope.report.page import render_report
from tests.report.pages import CHARTS, drawn, marks, saved
from tests.report.warehouses import add_scores, copy_of

MANUAL = Path(__file__).parents[2] / "docs" / "report.md"
SHOWN = "#language-table .panel:not([hidden])"


@pytest.fixture(scope="module")
def planted(mixed_workspace):
    with copy_of(mixed_workspace) as connection:
        add_scores(connection)
        yield connection


@pytest.fixture(scope="module")
def shared_page(browser, planted, tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "report.html"
    path.write_text(render_report(planted), encoding="utf-8")
    page = browser.new_context(offline=True).new_page()
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-state=ready]")
    return page


@pytest.fixture
def go(shared_page):
    """Moves the shared page to an address. An error in its scripts fails the test."""
    faults = []

    def note(error):
        faults.append(str(error))

    def move(address, width=1280, media="screen"):
        shared_page.emulate_media(media=media)
        shared_page.set_viewport_size({"width": width, "height": 900})
        shared_page.evaluate(
            "hash => { history.replaceState(null, '', hash); dispatchEvent(new Event('hashchange')) }", address
        )
        return shared_page

    shared_page.on("pageerror", note)
    yield move
    shared_page.remove_listener("pageerror", note)
    assert faults == []


def accuracy_in_table(page, language):
    at = page.locator(f"{SHOWN} th").all_text_contents().index("Accuracy (%)")
    return page.locator(f"{SHOWN} tr:has([data-language='{language}']) td").nth(at).inner_text().split()[0]


def side_by_side(page, title):
    table = page.locator("#language-view .side-by-side .columns > div", has=page.get_by_text(title, exact=True))
    expect(table).to_be_visible()
    return {
        row.get_attribute("data-model"): " ".join(row.inner_text().split()) for row in table.locator("tbody tr").all()
    }


def test_a_language_has_one_figure_in_the_table_its_view_and_the_charts(go):
    page = go("#model=imported&language=ar")
    assert [accuracy_in_table(page, language) for language in ("ar", "ar-Latn")] == ["72.1", "54.9"]
    assert side_by_side(page, "Accuracy (%) on starter")["imported"].startswith("imported 72.1 68.1–76.1 n = 204")
    assert "63.5" not in page.locator("#language-view").inner_text()
    for name, choices in {"language-ranking": {}, "fidelity-by-language": {"genus": "Semitic"}}.items():
        found = marks(drawn(page, name, metric="Accuracy", **choices), "rect")
        shares = {mark["language_name"]: mark["share"] for mark in found if mark["model"] == "imported"}
        assert (shares["Arabic"], shares["Arabic (Latin)"]) == (0.721, 0.549)
    pooled = {mark["language_name"] for mark in marks(drawn(page, "language-ranking", metric="Genus fidelity"), "rect")}
    assert "Arabic, all scripts" in pooled and "Arabic" not in pooled


def test_the_table_follows_the_data_set(go, planted):
    page = go("#model=encoder&dataset=topics")
    assert accuracy_in_table(page, "de") == "50.0"
    assert saved(page, page.locator(SHOWN), "CSV")[0] == "language-table_encoder.csv"
    query = "select dataset, value from language_scores where (model, language, metric) = ('encoder', 'de', 'accuracy')"
    ((facts, value),) = planted.sql(f"{query} and dataset != 'topics'").fetchall()
    page.locator("#bar [name=dataset]").select_option(facts)
    assert accuracy_in_table(page, "de") == f"{100 * value:.1f}"
    assert saved(page, page.locator(SHOWN), "CSV")[0] == f"language-table_encoder_{facts}.csv"


def test_a_language_sets_the_models_side_by_side_and_against_guessing(go):
    found = side_by_side(go("#model=imported&language=ar"), "Accuracy (%) on starter")
    assert found["imported"].endswith("+52.1, clearly better +47.1 to +57.1 from decoder q < 0.001")
    assert found["decoder"].startswith("decoder random weights") and found["decoder"].endswith("Baseline")
    page = go("#model=encoder&dataset=topics&language=de&language-ranking.metric=accuracy")
    expect(page.locator("#language-view h3")).to_have_text("German in encoder")
    assert page.locator("#choices-table td").all_inner_texts() == ["sports", "75.0", "50.0", "health", "25.0", "50.0"]
    assert "n = 200 above guessing (25.0)" in side_by_side(page, "Accuracy (%) on topics")["encoder"]
    assert "+1.0, not clear" in side_by_side(page, "Accuracy (%) on starter")["imported"]
    bars = drawn(page, "language-ranking").locator(".role-mark.mark-rect").first.locator("> *")
    fills = dict(bars.evaluate_all("bars => bars.map(bar => [bar.__data__.datum.language, bar.getAttribute('fill')])"))
    assert fills["en"] == fills["de"] != fills["fr"]

    # 28% is more than 25%, but its interval is not.
    page = go("#model=encoder&language=fr")
    expect(page.locator("#language-view h3")).to_have_text("French in encoder")
    assert "not clearly above guessing (25.0)" in side_by_side(page, "Accuracy (%) on topics")["encoder"]
    expect(page.locator("#language-view")).to_contain_text("commonest choice was sports, for 75.0%")


def test_a_table_is_saved_as_it_is_searched_and_sorted(go):
    page = go("#model=imported")
    table = page.locator(SHOWN)
    page.locator("#language-table").get_by_label("Search").fill("romance")
    for _ in range(2):
        table.get_by_role("button", name=re.compile("^Accuracy")).click()
    names = table.locator("tr:not([hidden]) td button").all_text_contents()
    assert sorted(names) == ["French", "Italian", "Portuguese", "Spanish"] != names
    found = list(csv.DictReader(io.StringIO(saved(page, table, "CSV")[1].decode())))
    assert [row["name"] for row in found] == names
    assert [float(row["accuracy"]) for row in found] == sorted((float(row["accuracy"]) for row in found), reverse=True)
    assert re.findall(r"^\\begin{tabular}\[t\]{@{}l@{}}(\w+)", saved(page, table, "LaTeX")[1].decode(), re.M) == names

    page.locator("#language-table").get_by_label("Search").fill("Cyrillic")
    assert "Russian" in (names := table.locator("tr:not([hidden]) td button").all_text_contents()) and len(names) < 4


def test_values_are_saved_as_they_are_searched_and_sorted(go):
    page = go("#model=imported&language-ranking.metric=accuracy")
    values = drawn(page, "language-ranking").locator(".values")
    values.get_by_text("Values", exact=True).click()
    values.get_by_label("Search").fill("romance")
    values.get_by_role("button", name="share", exact=True).click()
    found = list(csv.DictReader(io.StringIO(saved(page, values, "CSV")[1].decode())))
    assert {row["language"] for row in found} == {"es", "fr", "it", "pt"}
    assert [row["language"] for row in found] == re.findall(r"\((\w+)\)", values.locator("tbody").inner_text())
    assert [row["share"] for row in found] == sorted(row["share"] for row in found)
    values.get_by_label("Search").fill("Cyrillic")
    expect(values.locator("tbody")).to_contain_text("Russian")
    values.get_by_label("Search").fill("no such language")
    assert len(saved(page, values, "CSV")[1].splitlines()) == 1


def test_the_page_opens_on_a_trained_model_and_marks_an_untrained_one(go):
    page = go("#")
    assert page.locator("#bar [name=model]").input_value() == "encoder"
    page.locator("#bar [name=model]").select_option(label="decoder (random weights)")
    assert page.locator("#language-table .chosen").inner_text().startswith("Model: decoder (random weights)")


def test_a_finding_opens_the_figure_that_it_quotes(go):
    page = go("#model=encoder&language-table.search=german")
    finding = page.locator(".findings li", has_text="The weakest languages")
    assert "10.0% of 204 answers, for imported in Marathi on starter" in finding.inner_text()
    finding.get_by_role("link").click()
    first = page.locator(f"{SHOWN} tbody tr:not([hidden])").first
    expect(first).to_be_in_viewport()
    assert "Marathi" in first.inner_text() and accuracy_in_table(page, "mr") == "10.0"

    page = go("#model=encoder")
    page.get_by_role("link", name="Differences in single languages").click()
    expect(page.locator("#language-view h3")).to_have_text("Arabic in imported")
    expect(page.locator("#language-view h3")).to_be_in_viewport()
    for address in page.locator(".findings a").evaluate_all("links => links.map(link => link.hash)"):
        assert page.locator(f"#{address.rpartition('at=')[2]}").count() == 1, address


def test_every_chart_has_a_link_to_what_it_shows(go):
    page = go("#word-similarity.layer=2&r-lines.signal=word")
    assert page.locator(".figure .own-link").count() == page.locator(".figure").count() >= len(CHARTS)
    address = page.locator("#word-similarity .own-link").get_attribute("href")
    assert address == "#model=encoder&dataset=topics&word-similarity.layer=2&at=word-similarity"
    expect(go(address).locator("#word-similarity")).to_be_in_viewport()


def test_the_first_screen_has_what_did_not_pass_what_is_asked_units_and_the_best_layer(go, planted):
    page = go("#at=summary")
    expect(page.locator("#unmet")).to_be_in_viewport(ratio=1)
    assert re.search(
        r"1 of 2 required scores did not pass.*fails for imported", page.locator("#unmet").inner_text(), re.S
    )
    assert "For example: “It is about sports / health”" in page.locator("#measured").inner_text()
    said = page.locator("#summary").inner_text()
    assert re.search(r"the median language needs \d+\.\d\d times as many", said)
    means = planted.sql("from english_alignment where model = 'encoder' and language != 'en'").df().groupby("layer")
    assert f"the best layer is {means['mexa'].mean().idxmax()} for encoder" in said


def test_arrow_keys_follow_the_order_of_ranked_bars(go):
    page = go("#model=imported&language-ranking.metric=accuracy")
    figure = drawn(page, "language-ranking")
    shares = sorted({mark["language"]: mark["share"] for mark in marks(figure, "rect")}.values(), reverse=True)
    figure.locator(".plot").focus()
    read = []
    for key in ("Home", *["ArrowRight"] * 4, "End"):
        page.keyboard.press(key)
        read.append(float(re.search(r"items: ([\d.]+)%", figure.locator("output").inner_text())[1]) / 100)
    assert read == pytest.approx([*shares[:5], shares[-1]], abs=1e-3)


def test_a_phone_shows_the_gold_tree_and_whole_legends(go):
    page = go("#model=imported&language=ar", width=390)
    parts = {"tree-example": "svg text"} | dict.fromkeys(
        ("kinds-by-language", "token-costs", "profile-correlations", "switch-matrix"), ".role-legend text"
    )
    for name, part in parts.items():
        figure = drawn(page, name)
        room = figure.locator(".plot").bounding_box()
        texts = figure.locator(f".chart {part}")
        edges = texts.evaluate_all("texts => texts.map(text => text.getBoundingClientRect().right)")
        assert edges and max(edges) <= room["x"] + room["width"], name
        assert not any(text.endswith("…") for text in texts.all_text_contents()), name
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_print_breaks_no_word_inside_a_cell(go):
    broken = go("#model=encoder", width=688, media="print").evaluate(r"""() => {
        const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
        const [range, broken] = [document.createRange(), []];
        for (let node; (node = walker.nextNode()); ) {
            if (!node.parentElement.closest("td, th") || node.parentElement.closest(".long, pre")) continue;
            for (const { 0: word, index } of node.data.matchAll(/[A-Za-z]{2,}/g)) {
                range.setStart(node, index);
                range.setEnd(node, index + word.length);
                if (range.getClientRects().length > 1) broken.push(word);
            }
        }
        return broken;
    }""")
    assert broken == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_manuals_latex_example_stays_on_the_page(planted, tmp_path):
    blocks = {getattr(block, "id", ""): block for section in report_sections(planted) for block in section.blocks}
    tables = dict(named_tables(blocks["language-table"]) + named_tables(blocks["answers-table"]))
    (tmp_path / "paper").mkdir()
    for name, own in {"answers-table": "answers-table", "language-table_smollm2": "language-table_decoder"}.items():
        (tmp_path / "paper" / f"{name}.tex").write_text(as_latex(tables[own], True), encoding="utf-8")
    example = re.search(r"```latex\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)[1]
    document = r"\documentclass{article}" + example.replace("...", r"\begin{document}") + r"\end{document}"
    (tmp_path / "page.tex").write_text(document)
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "page"], cwd=tmp_path, input="", text=True)
    assert "Output written" in log and "Overfull" not in log
