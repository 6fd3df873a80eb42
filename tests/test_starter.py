import csv

import pytest
from langcodes.data_dicts import MACROLANGUAGES

from glottoscope import languages
from glottoscope.answers.language import identifiers
from glottoscope.corpora.wals import read_wals
from glottoscope.notes import Notes
from glottoscope.planning.build_inputs import OURS
from tests.studies import STARTER


@pytest.fixture(scope="module")
def bundled():
    return {
        row["language"]: (row["genus"], row["family"]) for row in read_wals(STARTER / "genera.csv", Notes()).to_pylist()
    }


def seed(name):
    with (OURS / "seeds" / f"{name}.csv").open(encoding="utf-8") as file:
        return {row["language"] for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def supplement():
    return seed("genus_supplement")


def test_every_language_that_the_default_identifier_can_name_has_a_genus(bundled, supplement):
    named = {*identifiers._cld2_languages(), *identifiers._langid().labels} - {""}
    known = bundled.keys() | supplement
    assert len(named) > 150
    assert {key for key in named - known if languages.macrolanguage(key) not in known} <= seed("creoles")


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
