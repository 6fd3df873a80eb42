"""Corpora in the layouts that they are published in."""

import pytest

from glottoscope.corpora.parallel import read_sentences
from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from tests.corpora.test_treebanks import plain
from tests.saved import json_lines, write_files


def read(folder, names, languages=None):
    """language -> the file that it was read from, and the files that were ignored."""
    notes = Notes()
    rows = read_sentences(write_files(folder, {name: name for name in names.split()}), languages, None, notes)
    return {row["language"]: row["text"] for row in rows.to_pylist()}, notes.details.get("files_ignored", [])


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("eng_Latn.devtest", "deu_Latn.devtest"),
        ("eng.dev", "deu.dev"),
        ("devtest.eng_Latn", "devtest.deu_Latn"),
        ("English.TXT", "German.txt"),
        ("en.tok.txt", "de.tok.txt"),
        ("ted.en.txt", "ted.de.txt"),
        ("en-de.en.txt", "en-de.de.txt"),
        ("news_en_us.txt", "news_de_at.txt"),
        ("news_fr_en.txt", "news_fr_de.txt"),
        ("fr-en.txt", "fr-de.txt"),
        ("my_news_en.txt", "my_news_de.txt"),
    ],
)
def test_a_file_is_named_after_its_language(tmp_path, english, german):
    assert read(tmp_path, f"{english} {german}") == ({"de": german, "en": english}, [])


@pytest.mark.parametrize(
    ("names", "languages"),
    [("x_ko_kr x_sv_se x_fr_ca x_hi_in x_es_la", "ko sv fr hi es"), ("en-de en-fr en-gu", "de fr gu")],
)
def test_a_region_is_no_language_and_a_language_no_region(tmp_path, names, languages):
    files = [f"{name}.txt" for name in names.split()]
    assert read(tmp_path, " ".join(files)) == (dict(zip(languages.split(), files, strict=True)), [])


def test_tables_saved_as_unicode_text_are_paired_by_id(tmp_path):
    (tmp_path / "en.txt").write_text("id\ttext\n1\tdog\n2\tcat\n", encoding="utf-16")
    (tmp_path / "de.txt").write_text("ID\tText\n2\tKatze\n1\tHund\n", encoding="utf-16")
    rows = read_sentences(tmp_path, None, None, Notes()).to_pylist()
    assert [row["text"] for row in rows] == ["Katze", "Hund", "cat", "dog"]


@pytest.mark.parametrize("place", ["UD_{0}/{0}", "{0}"])
def test_treebanks_that_only_share_ids_are_no_translations(tmp_path, place):
    write_files(tmp_path, {f"{place.format(name)}-ud-test.conllu": plain("test-s1") for name in ("de_gsd", "id_gsd")})
    with pytest.raises(GlottoscopeError, match="but not PUD"):
        read_treebanks(tmp_path, None, None, Notes())


def test_ntrex(tmp_path):
    names = [
        "src.eng",
        "ref.eng-GB",
        "ref.srp-Latn",
        "ref.srp-Cyrl",
        "ref.spa",
        "ref-2.spa",
        "ref.fuc",
        "ref.zho-CN",
        "ref.zho-TW",
    ]
    used, ignored = read(tmp_path, " ".join(f"news2019-{name}.txt" for name in names))
    assert {language: name[9:-4] for language, name in used.items()} == {
        **{"en": "src.eng", "es": "ref.spa", "sr": "ref.srp-Cyrl", "sr-Latn": "ref.srp-Latn", "ff": "ref.fuc"},
        **{"zh": "ref.zho-CN", "zh-Hant": "ref.zho-TW"},
    }
    assert ignored == ["news2019-ref-2.spa.txt"]


@pytest.mark.parametrize("languages", [None, ("en", "de", "sc")])
def test_other_files_are_no_languages(tmp_path, languages):
    used, ignored = read(tmp_path, "eng.txt deu.txt ids.txt src.txt notes.txt run.sh ~$eng.txt README.txt", languages)
    assert (set(used), ignored) == ({"en", "de"}, ["ids.txt", "notes.txt", "run.sh", "src.txt"])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("eng.txt deu.txt alt.txt", "alt.txt could be in Southern Altai"),
        ("en.txt de.txt jp.txt", "'jp' is not a language code"),
        ("eng.dev deu.dev deu.devtest", "are both deu"),
        ("dev/eng.dev devtest/eng.devtest", "It has dev/, devtest/"),
    ],
)
def test_a_folder_that_could_be_misread(tmp_path, names, message):
    with pytest.raises(GlottoscopeError, match=message):
        read(tmp_path, names)


@pytest.mark.parametrize("traditional", ["zho_Hant.txt", "zho_hant.txt", "zh_TW.txt", "zho_trad.devtest"])
@pytest.mark.parametrize("simplified", ["zh-Hans", "zh-CN"])
def test_one_script_does_not_serve_for_the_other(tmp_path, traditional, simplified):
    names = f"en.txt de.txt {traditional}"
    assert set(read(tmp_path, names, ("en", "de", simplified))[0]) == {"en", "de"}
    assert read(tmp_path, f"{names} zho_Hans.txt", ("en", simplified))[0]["zh"] == "zho_Hans.txt"
    assert read(tmp_path, names, ("en", "zh-TW"))[0] == {"en": "en.txt", "zh-Hant": traditional}


def test_tables_are_matched_by_id(tmp_path):
    german = json_lines([{"id": 2.0, "text": "zwei", "topic": "x"}, {"id": 1.0, "text": "eins", "topic": "x"}])
    write_files(tmp_path, {"deu_Latn.jsonl": german, "eng_Latn.csv": "id,sentence\n1,one\n2,two\n3,three\n"})
    rows = read_sentences(tmp_path, None, None, Notes()).to_pylist()
    assert [(row["item_id"], row["text"]) for row in rows] == [("2", "zwei"), ("1", "eins"), ("2", "two"), ("1", "one")]


def test_a_release_gives_its_parallel_treebanks(tmp_path):
    names = ("de_pud", "de_gsd", "en_pud", "en_ewt", "fr_gsd")
    write_files(tmp_path, {f"UD_{name}/{name}-ud-test.conllu": plain(name[3:]) for name in names})
    notes = Notes()
    rows = read_treebanks(tmp_path, None, None, notes).to_pylist()
    assert [(row["language"], row["sentence_id"]) for row in rows] == [("de", "pud"), ("en", "pud")]
    assert notes.details["files_ignored"] == ["UD_de_gsd/", "UD_en_ewt/", "UD_fr_gsd/"]


def test_all_of_flores_is_read(corpora):
    notes = Notes()
    table = read_sentences(corpora / "flores200", None, 1, notes)
    assert sum("-" in key for key in table["language"].to_pylist()) == 8
    # Twi shares its key with Akan, and Dari with Persian.
    assert (len(table), notes.details.get("files_ignored"), notes.left_out.total()) == (202, None, 2)
