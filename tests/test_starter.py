import csv

import pycld2
import pytest
from langcodes.data_dicts import MACROLANGUAGES

from glottoscope import languages
from glottoscope.corpora.wals import read_wals
from glottoscope.notes import Notes
from orchestration.dbt import PROJECT
from tests.studies import STARTER


@pytest.fixture(scope="module")
def bundled():
    return {
        row["language"]: (row["genus"], row["family"]) for row in read_wals(STARTER / "genera.csv", Notes()).to_pylist()
    }


@pytest.fixture(scope="module")
def supplement():
    with (PROJECT / "seeds" / "genus_supplement.csv").open(encoding="utf-8") as file:
        return {row["language"] for row in csv.DictReader(file)}


def test_every_language_that_cld2_can_name_has_a_genus(bundled, supplement):
    codes = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
    named = {languages.label_language(code) for code in codes} - {None}
    assert len(named) > 150
    assert named <= bundled.keys() | supplement


def test_bundled_genera_agree_with_wals(bundled, supplement, corpora):
    with (corpora / "wals" / "languages.csv").open(encoding="utf-8") as file:
        wals = [row for row in csv.DictReader(file) if row["Genus"]]
    synonyms = {"fil": "tgl"}
    for key, classification in bundled.items():
        codes = {
            languages.iso639_3(key),
            synonyms.get(key),
            *(languages.iso639_3(m) for m, own in MACROLANGUAGES.items() if own == key),
        }
        codes.add(languages.iso639_3(languages.macrolanguage(key) or key))
        rows = [row for row in wals if codes & {row["ISO639P3code"], *row["ISO_codes"].split()}]
        assert {(row["Genus"], row["Family"]) for row in rows} == {classification}, key
    assert not {languages.iso639_3(key) for key in supplement} & {row["ISO639P3code"] for row in wals}
