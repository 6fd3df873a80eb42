"""Each file that docs/papers.md names is exported, and shows what the page says."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import vl_convert

from glottoscope.report.blocks import Figure
from glottoscope.report.bundle import VEGA_LITE
from glottoscope.report.contents import report_sections
from glottoscope.report.export import export_report
from tests.report.warehouses import copy_of, tables

PAGE = (Path(__file__).parents[2] / "docs" / "papers.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\|([^|]*)\|.* `(\S+\.(?:pdf|tex))` \| `(\w+)` \|$", PAGE, re.MULTILINE)
VALUES = {"MODEL": "decoder", "DATASET": "starter", "THRESHOLD": "1", "GENUS": "Slavic", "LAYER": r"\d"}


def undrawn_export(connection, folder, is_whole=False):
    """Exports with each chart's specification in place of its picture, since drawing hundreds takes minutes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vl_convert, "vegalite_to_svg", lambda spec, **_: json.dumps(spec, default=str))
        patch.setattr(vl_convert, "svg_to_pdf", str.encode)
        export_report(connection, folder, is_whole)
    return folder


@pytest.fixture(scope="module")
def folder(mixed_workspace, tmp_path_factory):
    with copy_of(mixed_workspace) as connection:
        # The sample's few words give the tiny decoder too few right answers for any switch score.
        for table in ("switch_matrix", "genus_lifts"):
            connection.execute(f"delete from {table} where model = 'decoder'")
            connection.execute(
                f"insert into {table} select * replace ('decoder' as model) from {table} where model = 'imported'"
            )
        return undrawn_export(connection, tmp_path_factory.mktemp("paper"))


def spec_of(folder, pattern):
    (path,) = folder.glob(f"{pattern}.pdf")
    return json.loads(path.read_text())


def test_each_file_and_table_that_the_page_names_exists(folder, warehouse):
    names = [path.name for path in folder.iterdir()]
    assert len(ROWS) == len(re.findall(r"`\S+\.(?:pdf|tex)`", PAGE)) > 20 and "references.bib" in names
    for _, file, table in ROWS:
        pattern = re.sub("|".join(VALUES), lambda found: VALUES[found[0]], file)
        assert any(re.fullmatch(pattern, name) for name in names), file
        assert table in tables(warehouse)


@pytest.mark.parametrize(("heading", "n_figures"), [("## The genus paper", 12), ("## The structure paper", 25)])
def test_the_page_has_every_figure_once(heading, n_figures):
    numbers = []
    for cell in re.findall(r"^\| Figures? ([^|]+) \|", PAGE.split(heading)[1].split("\n## ")[0], re.MULTILINE):
        for first, last in re.findall(r"(\d+)(?: to (\d+))?", cell):
            numbers += range(int(first), int(last or first) + 1)
    assert sorted(numbers) == list(range(1, n_figures + 1))


def test_figure_1_shows_the_papers_fidelity_and_each_threshold_has_a_matrix(folder, warehouse):
    shown = spec_of(folder, "fidelity-by-genus_starter_*")["datasets"]["rows"]
    query = "select model, genus, genus_fidelity_all from fidelity_by_genus where dataset = 'starter'"
    assert {(row["model"], row["genus"], row["share"]) for row in shown} == set(warehouse.sql(query).fetchall())
    for threshold in (1, 6):
        shown = spec_of(folder, f"switch-matrix_imported_starter_threshold-{threshold}_*")["datasets"]["rows"]
        assert {row["threshold"] for row in shown} == {threshold}


def test_a_tree_is_drawn_without_a_browser(folder, warehouse):
    svg = vl_convert.vegalite_to_svg(spec_of(folder, "tree-example_decoder_*"), vl_version=VEGA_LITE)
    texts = list(ElementTree.fromstring(svg).itertext())
    ((sentence,),) = warehouse.sql("select distinct text from tree_examples where language = 'en'").fetchall()
    assert "".join(texts).count(sentence.replace(" ", "")) == 2 and "Gold tree" in texts


def test_the_whole_export_adds_every_other_chart(folder, warehouse, tmp_path):
    names = {path.stem for path in undrawn_export(warehouse, tmp_path, is_whole=True).glob("*.pdf")}
    figures = {own.id for section in report_sections(warehouse) for own in section.blocks if isinstance(own, Figure)}
    assert {name.split("_")[0] for name in names} == figures
    assert {path.stem for path in folder.glob("*.pdf") if "decoder" not in path.stem} < names
    assert "switch-matrix_imported_starter_threshold-6_switch-score-with-self" in names
