import io
from xml.etree import ElementTree

from click.testing import CliRunner

from glottoscope.report.blocks import Panels, Table
from glottoscope.report.contents import report_sections
from glottoscope.report.files import as_csv, as_latex, named_tables
from glottoscope.warehouse.output import write_csv
from orchestration.cli import main
from tests.report.warehouses import add_conditions, keep_only, replace_everywhere, saved


def test_each_table_names_the_query_that_gives_its_csv(warehouse):
    add_conditions(warehouse)
    blocks = [block for section in report_sections(warehouse) for block in section.blocks]
    tables = dict(named for block in blocks if isinstance(block, Table | Panels) for named in named_tables(block))
    assert {"conditions-table", "language-table_imported", "switch-table_threshold-6"} < set(tables)
    for name, table in tables.items():
        output = io.StringIO()
        write_csv(warehouse.execute(table.source.query), output)
        assert as_csv(table) == output.getvalue(), name
        latex = as_latex(table, is_sample=True)
        assert f"% {table.source.query.splitlines()[-1]}\n" in latex
        assert sum(line.endswith(r" \\") for line in latex.splitlines()) == len(table.rows) + latex.count(r"\toprule")


def test_export_writes_figures_and_tables_without_a_browser(warehouse, tmp_path):
    keep_only(warehouse, "language_similarity", "typology_correlations", "language_profile", "structure_headlines")
    warehouse.execute("""
        delete from language_similarity where unit = 'word' or model = 'encoder';
        delete from typology_correlations where signal != 'word';
        update language_profile set mexa_max = null, mexa_mean = null, information_parity = null, bits_per_byte = null,
            syntax_distance = null, premium = if(language = 'ko', 7.25, premium);
    """)
    replace_everywhere(warehouse, "decoder", "../a_1 & 中")
    replace_everywhere(warehouse, "encoder", "A_1/中")
    workspace, folder = saved(warehouse, tmp_path / "results"), tmp_path / "new" / "paper"
    result = CliRunner().invoke(main, ["export", str(folder), "--workspace", str(workspace)])
    assert result.exit_code == 0, result.output
    assert "only if this machine has a font for it" in result.output

    names = {kind: {path.stem for path in folder.glob(f"*.{kind}")} for kind in ("pdf", "svg", "csv", "tex")}
    assert "@inproceedings{littell2017uriel," in (folder / "references.bib").read_text()
    assert names["pdf"] == names["svg"] and names["csv"] == names["tex"]
    assert f"Wrote {len(names['pdf'])} figures (PDF and SVG) and {len(names['csv'])} tables" in result.output
    assert names["pdf"] > {
        *("r-lines_word_syntax_partial-r", "r-lines_word_syntax_raw-r", "language-tree_a-1-中_sentence_layer-1_tree"),
        *(
            "sentence-similarity_a-1-中_layer-1_cosine",
            "token-costs_a-1-中_token-premium",
            "token-costs_A-1-中_token-premium_",
        ),
    }
    assert all(path.read_bytes().startswith(b"%PDF") for path in folder.glob("*.pdf"))
    texts = list(ElementTree.parse(folder / "token-costs_a-1-中_token-premium.svg").getroot().itertext())
    assert {"Model: ../a_1 & 中", "Korean", "7.25", "Small model-written sample: not a finding"} <= set(texts)
    assert r"../a\_1 \& 中 & " in (folder / "structure-table.tex").read_text(encoding="utf-8")


def test_export_says_what_is_missing(warehouse, tmp_path):
    def export(workspace):
        return CliRunner().invoke(main, ["export", str(tmp_path / "paper"), "--workspace", str(workspace)]).output

    assert "There is no warehouse" in export(tmp_path / "nowhere")
    keep_only(warehouse)
    warehouse.execute("update build set format_version = 1")
    assert "Run the study to build it again" in export(saved(warehouse, tmp_path / "old"))
    assert not (tmp_path / "paper").exists()
