import csv

import pycld2
import pytest

from glottoscope.answers.identification import identify
from glottoscope.answers.identifiers import load_identifier
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import find_language, is_unidentified, label_language
from glottoscope.schemas import RESPONSE_LANGUAGES
from tests.answers.fasttext_model import write_fasttext
from tests.answers.rows import generations

GERMAN = "Die Hauptstadt von Spanien ist Madrid, und sie liegt in der Mitte des Landes."
ENGLISH = "The capital of Spain is Madrid, which lies in the middle of the country."
WORDS = {"zxx_Latn": "asdf", "eng_Latn": "The of is", "deu_Latn": "Die von ist", "cmn_Hani": "首都"}


def cld2():
    return load_identifier("cld2", None)


def never():
    raise AssertionError("the identifier was loaded")


def languages(notes, *responses, identifier=cld2):
    table = identify(generations(*({"response": text} for text in responses)), identifier, notes)
    return table["response_language"].to_pylist()


def test_each_kind_of_row(notes):
    rows = generations(
        {"prompt": GERMAN, "response": ENGLISH},
        {"response": GERMAN},
        {"prompt": GERMAN, "response": " \n"},
        {"prompt": "?", "response": "123"},
        {"prompt": GERMAN, "response": GERMAN, "imported_label": "arb_Arab"},
        {"prompt": GERMAN, "imported_verdict": "yes"},
    )
    table = identify(rows, cld2, notes)
    assert table.schema == RESPONSE_LANGUAGES
    assert [tuple(row.values())[3:] for row in table.to_pylist()] == [
        ("en", "en", "cld2", True, "de"),
        ("de", "de", "cld2", False, None),
        (None, None, "cld2", True, "de"),
        ("un", None, "cld2", True, None),
        ("arb_Arab", "ar", "imported", False, None),
        (None, None, None, False, None),
    ]
    assert not notes.left_out


def test_imported_labels_need_no_identifier(notes):
    labels = ["iw", "nan", "no", "__label__cmn_Hani", "", "Unknown", "zxx_Latn", "gibberish", "gibberish"]
    table = identify(generations(*({"imported_label": x, "response": GERMAN} for x in labels)), never, notes)
    assert table["response_language"].to_pylist() == ["he", "nan", "no", "zh", *[None] * 5]
    assert set(table["label_source"].to_pylist()) == {"imported"}
    assert notes.left_out == {"language label names no known language": 2}
    assert identify(generations(), never, notes).num_rows == 0


def test_reasoning_is_not_identified(notes):
    assert languages(notes, f"<think>{ENGLISH * 5}</think>{GERMAN}", f"<think>{ENGLISH}") == ["de", None]


def test_cld2_takes_every_character_and_reads_no_html(notes):
    everything = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    assert isinstance(cld2().label(everything), str)
    assert languages(notes, f"\0\x1b\x85\x9f{GERMAN}\ufffe", f"<{GERMAN}>", "Guten Morgen") == ["de"] * 3


def test_every_cld2_code_is_a_language_or_unidentified():
    codes = [code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES]
    assert len(codes) > 150
    assert [code for code in codes if not label_language(code) and not is_unidentified(code)] == []


def test_cld2_recognises_most_multiq_prompts(corpora, notes):
    with next((corpora / "multiq").glob("*.csv")).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[::10]
    found = languages(notes, *(row["prompt"] for row in rows))
    assert found.count(None) / len(rows) < 0.02
    assert sum(key == find_language(row["language"]) for key, row in zip(found, rows, strict=True)) > 0.8 * len(rows)


def test_a_fasttext_file_with_glotlids_labels(tmp_path, notes):
    identifier = load_identifier("glotlid-v3", write_fasttext(tmp_path / "模型 [1].bin", WORDS))
    responses = [ENGLISH, GERMAN.replace(" ", "\n"), "首都\0", "asdf", ""]
    assert languages(notes, *responses, identifier=lambda: identifier) == ["en", "de", "zh", None, None]
    [row] = identify(generations({"response": GERMAN}), lambda: identifier, notes).to_pylist()
    assert (row["label"], row["label_source"]) == ("__label__deu_Latn", "glotlid-v3")


def test_a_file_cut_at_any_byte_is_refused(tmp_path):
    path = write_fasttext(tmp_path / "model.bin", WORDS)
    whole = path.read_bytes()
    for end in range(len(whole)):
        path.write_bytes(whole[:end])
        with pytest.raises(GlottoscopeError, match=r"model\.bin"):
            load_identifier("mine", path)


def test_wrong_files_are_named(tmp_path):
    (tmp_path / "page.bin").write_text("<html>Not found</html>")
    for path, problem in [
        (tmp_path / "page.bin", "not a fastText model"),
        (write_fasttext(tmp_path / "vectors.bin", WORDS, kind=2), "word vectors"),
        (tmp_path / "absent.bin", "No such file"),
        (tmp_path, "directory"),
        (None, "needs a fastText file"),
    ]:
        with pytest.raises(GlottoscopeError, match=problem):
            load_identifier("glotlid-v2", path)
