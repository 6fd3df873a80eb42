"""The export and the report credit what a study used, and nothing else."""

import re
import shutil
import subprocess

import pytest

from glottoscope.corpora.catalogue import catalogue
from glottoscope.report.page import render_report
from glottoscope.report.references import as_bibtex, references, used_references
from tests.report.warehouses import keep_only


def keys(connection):
    return {own.key for own in used_references(connection)}


@pytest.mark.parametrize("name", catalogue())
def test_each_work_in_a_credit_of_the_catalogue_has_a_reference(name):
    credit = catalogue()[name].credit
    found = [own for own in references() if own.credited_as and re.search(own.credited_as, credit)]
    assert found, f"add {name}'s paper to references.yaml"
    for author, year in re.findall(r"(\w+) et al\. (\d{4})", credit):
        assert any(own.bibtex["author"].startswith(f"{author},") and own.bibtex["year"] == year for own in found)


def test_the_sample_credits_its_methods_and_no_data_set(warehouse):
    used = used_references(warehouse)
    assert {"cld2", "littell2017uriel", "zhang1989trees", "kargaran2024mexa", "mantel1967clustering"} < keys(warehouse)
    assert not keys(warehouse) & {"dryer2013wals", "kargaran2023glotlid", "joulin2016fasttext"}
    assert all(own.used_if for own in used)
    assert "Marco Lui and Timothy Baldwin (2012). langid.py: An Off-the-shelf" in render_report(warehouse)
    assert "penedo2025fineweb2" in keys(warehouse)
    warehouse.execute("update language_resources set source = 'own'")
    assert "penedo2025fineweb2" not in keys(warehouse)
    keep_only(warehouse)
    assert keys(warehouse) == set()


def test_answers_and_corpora_from_the_catalogue_are_credited(warehouse):
    keep_only(warehouse, "provenance")
    warehouse.execute("""
        delete from provenance where model != 'imported';
        update provenance set source = 'sib200-gpt-4, language-confusion-command-r, ./multiq-mistral-7b'
            where model = 'imported';
    """)
    # The imported model reads the questions, and no treebank.
    for asset, name in (("questions", "xquad"), ("treebanks", "pud")):
        change = "update provenance set details = json_object('credit', ?) where model is null and asset = ?"
        warehouse.execute(change, [catalogue()[name].credit, asset])
    assert keys(warehouse) == {"adelani2024sib200", "nllb2022", "marchisio2024confusion", "artetxe2020xquad"}


def test_every_reference_is_written_in_ascii():
    text = as_bibtex(references())
    assert text.isascii() and r"{\c{S}}ahin, G{\"{o}}zde" in text


@pytest.mark.skipif(not shutil.which("bibtex"), reason="install BibTeX to check that it reads the references")
def test_bibtex_reads_every_reference_without_a_warning_but_one(tmp_path):
    (tmp_path / "references.bib").write_text(as_bibtex(references()))
    (tmp_path / "paper.aux").write_text("\\citation{*}\n\\bibstyle{plain}\n\\bibdata{references}\n")
    said = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert re.findall("Warning--(.*)", said) == ["empty author in structural2026biases"]
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(references())
