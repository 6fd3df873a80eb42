"""Each studied language gets the amount of text of its own script, and its relatives' from the whole table."""

import csv
import re

import duckdb
import pyarrow as pa
import pytest

from glottoscope.atlas.lookups import PROMPT_CODES
from glottoscope.corpora.resources import read_resources
from glottoscope.corpora.wals import read_wals
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from glottoscope.planning.build_inputs import OURS
from glottoscope.steps.declaration import Stamps
from glottoscope.warehouse import language_lookups
from glottoscope.warehouse.raw import raw_tables
from glottoscope.warehouse.resource_lookups import FINEWEB2
from glottoscope.warehouse.write_fineweb2 import documents
from tests.warehouse.rendered import build, store

PACKAGE = OURS.parent / "glottoscope"


def resources(codes, mix=None, wals=PACKAGE / "starter" / "genera.csv"):
    """Returns the amount and the relatives' amount of each language, for a study with answers in these codes."""
    connection = duckdb.connect().execute("create schema raw")
    for table in raw_tables():
        store(connection, f"raw.{table.name}", table.schema.empty_table())
    store(connection, "raw.wals", read_wals(wals, Notes()))
    if mix:
        store(connection, "raw.resources", read_resources(mix, Notes()))
    store(connection, "asked", pa.table({"prompt_code": codes, "language": list(map(find_language, codes))}))
    connection.execute("insert into raw.generations by name from asked")
    for lookup in (PROMPT_CODES, *language_lookups.LOOKUPS[:2]):
        found = lookup.rows(Stamps({}, {"resources": None} if mix else {}), connection)
        store(
            connection,
            f"raw.{lookup.name}",
            pa.Table.from_pylist(found, lookup.schema) if isinstance(found, list) else found,
        )
    for seed in ("creoles", "genus_supplement"):
        connection.read_csv(OURS / "seeds" / f"{seed}.csv", header=True).to_table(seed)
    connection.execute("create table stg_stamps as select 'wals' as asset, '{}' as details")
    build(connection, "int_wals_genera", "int_clade_genera", "genus_inference", "int_genera", "languages")
    build(connection, "int_prompt_keys", "int_studied_scripts", "int_own_amounts", "language_resources")
    assert {key.split("-")[0] for (key,) in connection.sql("select language from languages").fetchall()} == set(
        map(find_language, codes)
    )
    rows = connection.sql("select language, amount, relatives_amount from language_resources").fetchall()
    found = {language: (amount, relatives) for language, amount, relatives in rows}
    assert len(found) == len(rows)
    return found, dict(connection.sql("select prompt_code, language from int_prompt_keys").fetchall())


def mix(folder, text):
    (folder / "mix.csv").write_text(text, encoding="utf-8")
    return folder / "mix.csv"


def test_the_shipped_table_is_what_its_script_makes(corpora):
    with FINEWEB2.open() as file:
        shipped = {row["language"]: int(row["amount"]) for row in csv.DictReader(file)}
    assert shipped == documents(corpora / "fineweb2" / "fineweb2-language-distribution.csv")


def test_nearly_all_of_flores_has_an_amount_in_its_own_script():
    listing = (PACKAGE / "corpora" / "listings" / "flores200.csv").read_text()
    codes = sorted(set(re.findall(r"[a-z]{3}_[A-Z][a-z]{3}", listing)))
    found, keys = resources(codes)
    amounts = {code: found.get(keys[code], [None])[0] for code in codes}
    assert len(codes) == 204 and sum(map(bool, amounts.values())) >= 195
    expected = {"arb_Arab": 61_977_525, "arb_Latn": 1965, "ace_Latn": 2982, "crh_Latn": 31_873, "pbt_Arab": 639_983}
    expected |= {"zho_Hans": 636_058_984, "zho_Hant": 636_058_984, "yue_Hant": 314_951, "est_Latn": 10_218_587}
    expected |= dict.fromkeys(("ace_Arab", "acq_Arab", "eng_Latn"))
    assert {code: amounts[code] for code in expected} == expected


def test_relatives_are_all_other_languages_of_the_genus_and_never_the_language_itself(tmp_path):
    genera = "".join(f"{code},{code},{genus},F\n" for genus, codes in GENERA.items() for code in codes.split())
    (tmp_path / "wals.csv").write_text(f"ID,ISO639P3code,Genus,Family\n{genera}")
    amounts = "de,1\nnb,2\nnn,4\nen,8\nar,16\narb_Latn,32\nhe,64\npt-BR,128\npt-PT,256\nfi,512\nzh,1024\nes,0\n"
    codes = ["de", "no", "en", "ar", "ar-Latn", "ary", "pt", "fi", "zh-CN", "zh-TW", "es"]
    found, _ = resources(codes, mix(tmp_path, f"language,amount\n{amounts}"), tmp_path / "wals.csv")
    assert found == {
        **{"de": (1, 14), "no": (6, 9), "nb": (2, 13), "nn": (4, 11), "en": (8, 7)},
        **{"ar": (16, 64), "ar-Latn": (32, 64), "he": (64, 48), "pt": (384, 0), "fi": (512, None), "zh": (1024, None)},
    }


GENERA = {"Germanic": "deu nor eng", "Semitic": "arb ary heb", "Romance": "por spa"}


def test_a_plain_key_takes_the_script_that_the_study_has(tmp_path):
    found, _ = resources(["hi-Latn", "crh-Latn"], mix(tmp_path, "language,amount\nhi,1\nhi-Latn,2\ncrh,4\n"))
    assert {key: amount for key, (amount, _) in found.items()} == {"hi": 2, "hi-Deva": 1, "crh": 4}


def test_amounts_are_read_as_people_write_them(tmp_path):
    notes, text = Notes(), "Language;Amount\nGerman;1,5\nfr;2e9\nes;12,5 %\nit;\nund;7\n"
    rows = read_resources(mix(tmp_path, text), notes).to_pylist()
    assert {row["script_key"]: row["amount"] for row in rows} == {"de": 1.5, "fr": 2e9, "es": 0.125}
    assert notes.left_out.total() == 2


@pytest.mark.parametrize("cells", ["1,500,000 1,234 2,500.5", "1.500.000 1.234 2.500,5", "1'500'000 1\xa0234 2500,5"])
def test_thousands_are_read_where_the_column_shows_their_mark(tmp_path, cells):
    text = "language;amount\nde;{}\nes;{}\nfr;{}\n".format(*cells.split(" "))
    assert read_resources(mix(tmp_path, text), Notes())["amount"].to_pylist() == [1_500_000, 1234, 2500.5]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        *((f"fr;{amount}", "line 3: .* not a clear amount") for amount in ("1.234", "1,234", "1,23,456", "-1", "3B")),
        ("DE;2", "line 3: line 2 already has DE"),
        ("Total;2", "line 3: 'Total' is not a language code"),
    ],
)
def test_an_unclear_row_is_refused(tmp_path, row, said):
    with pytest.raises(GlottoscopeError, match=said):
        read_resources(mix(tmp_path, f"language;amount\nde;1\n{row}\n"), Notes())
