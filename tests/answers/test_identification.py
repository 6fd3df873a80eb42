import pycld2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.language.identification import identify
from glottoscope.answers.language.identifiers import Cld2, load_identifier
from glottoscope.answers.schemas import RESPONSE_LANGUAGES
from glottoscope.errors import GlottoscopeError
from glottoscope.languages import is_unidentified, label_language
from glottoscope.notes import Notes
from tests.answers.fasttext_model import write_fasttext
from tests.answers.rows import generations, questions

GERMAN = "Die Hauptstadt von Spanien ist Madrid, und sie liegt in der Mitte des Landes."
ENGLISH = "The capital of Spain is Madrid, which lies in the middle of the country."
MALAY_OR_INDONESIAN = "Dia akan pergi ke sekolah dengan adiknya."
WORDS = {"zxx_Latn": "asdf", "eng_Latn": "The of is", "deu_Latn": "Die von ist", "cmn_Hani": "首都是一座大城市"}


def never():
    raise AssertionError("the identifier was loaded")


def rows_of(*rows, identifier=Cld2):
    return identify(generations(*rows), questions(), identifier, Notes()).to_pylist()


def languages(*responses, identifier=Cld2):
    return [row["response_language"] for row in rows_of(*({"response": x} for x in responses), identifier=identifier)]


def test_each_kind_of_row(notes):
    rows = generations(
        {"prompt": GERMAN, "imported_verdict": "yes"},
        {"prompt": GERMAN, "response": ENGLISH},
        {"imported_label": "fra_Latn"},
        {"response": GERMAN},
        {"prompt": GERMAN, "response": " \n"},
        {"prompt": GERMAN, "response": " \n", "is_truncated": True},
        {"prompt": GERMAN, "response": GERMAN},
        {"prompt": "?", "response": "123"},
        {"prompt": GERMAN, "response": ENGLISH, "imported_label": "arb_Arab"},
        {"prompt": GERMAN, "response": GERMAN, "is_truncated": True},
    )
    table = identify(rows, questions(), Cld2, notes)
    assert table.schema == RESPONSE_LANGUAGES
    assert table["question_id"] == rows["question_id"]
    assert table["is_same_script"].to_pylist() == [None, True, None, True, None, None, True, None, True, True]
    assert [tuple(row.values())[3:] for row in table.drop_columns("is_same_script").to_pylist()] == [
        (None, None, None, None, None, [], "Latn", None, None, [], None, None, False, None),
        ("answer", "en", "cld2", "en", "en", [], "Latn", "Latn", "cld2", [["en"]], True, True, True, "de"),
        ("answer", "fra_Latn", "imported", "fr", "fr", [], "Latn", None, None, [], None, None, False, None),
        ("answer", "de", "cld2", "de", "de", [], "Latn", "Latn", "cld2", [["de"]], False, True, False, None),
        ("empty", None, "cld2", None, None, [], "Latn", None, "cld2", [], False, True, True, "de"),
        ("cut_off", None, "cld2", None, None, [], "Latn", None, "cld2", [], False, True, True, "de"),
        ("echo", "de", "cld2", "de", None, [], "Latn", "Latn", "cld2", [["de"]], False, True, True, "de"),
        ("unclear", "un", "cld2", None, None, [], "Latn", None, "cld2", [], False, True, True, None),
        ("answer", "arb_Arab", "imported", "ar", "ar", [], "Latn", "Latn", "cld2", [["en"]], True, True, False, None),
        ("echo", "de", "cld2", "de", None, [], "Latn", "Latn", "cld2", [["de"]], False, True, True, "de"),
    ]
    assert not notes.left_out


def test_imported_labels_need_no_identifier(notes):
    labels = ["iw", "nan", "no", "__label__cmn_Hani", "", "Unknown", "zxx_Latn", "gibberish", "gibberish"]
    rows = generations(*({"imported_label": x, "response": GERMAN} for x in labels))
    table = identify(rows, questions(), never, notes)
    assert table["response_language"].to_pylist() == ["he", "nan", "no", "zh", *[None] * 5]
    assert set(table["label_source"].to_pylist()) == {"imported"}
    assert notes.left_out == {"language label names no known language": 2}
    assert identify(generations(), questions(), never, notes).num_rows == 0
    assert rows_of({"imported_label": "de"}, identifier=never)[0]["kind"] == "answer"


def test_an_imported_label_is_never_unclear_but_its_text_can_fail():
    responses = ["Rom.", MALAY_OR_INDONESIAN, "", "<think>Hm", GERMAN, "Rom " * 9]
    rows = rows_of(*({"imported_label": "de", "prompt": GERMAN, "response": x} for x in responses), identifier=never)
    assert [row["kind"] for row in rows] == ["answer", "answer", "empty", "cut_off", "echo", "loop"]
    assert [row["response_language"] for row in rows] == ["de", "de", None, None, None, None]
    assert all(row["label_language"] == "de" and not row["candidate_languages"] for row in rows)


def test_the_question_file_shows_the_question_inside_a_template(notes):
    question = "Nenne die Hauptstadt von Italien"
    rows = generations({"prompt": f"Lies bitte genau und {question} und sage sonst gar nichts", "response": question})
    kinds = [identify(rows, asked, Cld2, notes)["kind"].to_pylist() for asked in (questions(question), questions())]
    assert kinds == [["echo"], ["answer"]]


def test_near_relatives_are_told_apart_by_their_words_or_not_at_all():
    [row] = rows_of({"response": MALAY_OR_INDONESIAN})
    assert (row["kind"], row["candidate_languages"], row["line_languages"]) == ("unclear", ["id", "ms"], [["id", "ms"]])
    because = "Dia tidak pergi ke {} {} dia tidak ada {}."
    texts = because.format("universitas", "karena", "uang"), because.format("universiti", "kerana", "wang")
    assert languages(*texts) == ["id", "ms"]


@given(
    st.lists(st.sampled_from([*GERMAN.split(), *ENGLISH.split(), *MALAY_OR_INDONESIAN.split(), "首都", "\n"])),
    st.lists(st.sampled_from(["de", "en", "id", "ms", "zh", "ru", "ee"]), min_size=2, unique=True),
)
def test_nothing_read_from_a_response_depends_on_the_language_asked_for(words, codes):
    rows = rows_of(*({"language": x, "prompt_code": x, "prompt": GERMAN, "response": " ".join(words)} for x in codes))
    about_the_prompt = dict.fromkeys(
        ("prompt_code", "question_id", "prompt_script", "is_same_script", "has_label_for_prompt")
    )
    assert all(row | about_the_prompt == rows[0] | about_the_prompt for row in rows)


@pytest.mark.parametrize(
    ("code", "language", "script", "has_label"),
    [
        ("zh-TW", "zh", "Hani", True),
        ("ja", "ja", "Hani", True),
        ("ko", "ko", "Hang", True),
        ("no", "no", "Latn", True),
        ("chr", "chr", "Cher", True),
        ("uz-Cyrl", "uz", "Cyrl", True),
        ("sr-Latn", "sr", "Latn", False),
        ("hi-Latn", "hi", "Latn", False),
        ("yue", "yue", "Hani", False),
        ("ee", "ee", "Latn", False),
    ],
)
def test_the_prompts_script_and_whether_it_has_a_label(code, language, script, has_label):
    [row] = rows_of({"prompt_code": code, "language": language, "response": GERMAN})
    assert (row["prompt_script"], row["has_label_for_prompt"]) == (script, has_label)


def test_reasoning_is_not_identified():
    assert languages(f"<think>{ENGLISH * 5}</think>{GERMAN}", f"<think>{ENGLISH}") == ["de", None]


def test_cld2_takes_every_character_and_reads_no_html():
    everything = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)
    assert Cld2().read(everything).label
    assert languages(f"\0\x1b\x85\x9f{GERMAN}\ufffe", f"<{GERMAN}>") == ["de"] * 2


def test_every_cld2_code_is_a_language_or_unidentified():
    codes = [code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES]
    assert len(codes) > 150
    assert [code for code in codes if not label_language(code) and not is_unidentified(code)] == []


def test_a_fasttext_file_with_glotlids_labels(tmp_path):
    identifier = load_identifier("glotlid-v3", write_fasttext(tmp_path / "模型 [1].bin", WORDS))
    responses = [ENGLISH, GERMAN.replace(" ", "\n"), "首都是一座大城市\0", "asdf asdf asdf", "ist von", ""]
    assert languages(*responses, identifier=lambda: identifier) == ["en", "de", "zh", None, None, None]
    ours, torn, imported = rows_of(
        {"response": GERMAN},
        {"response": "of von is ist"},
        {"response": GERMAN, "imported_label": "de"},
        identifier=lambda: identifier,
    )
    assert (ours["label"], ours["label_source"]) == ("__label__deu_Latn", "glotlid-v3")
    assert (torn["kind"], torn["candidate_languages"]) == ("unclear", ["de", "en"])
    assert (ours["line_identifier"], imported["line_identifier"]) == ("glotlid-v3", "cld2")


def test_a_fasttext_file_knows_its_labels(tmp_path):
    words = {"eng_Latn": "is", "hin_Latn": "hai", "nob_Latn": "er", "ru": "это"}
    identifier = load_identifier("mine", write_fasttext(tmp_path / "model.bin", words))
    known = [("hi", "Latn"), ("hi", None), ("no", "Latn"), ("ru", "Cyrl")]
    unknown = [("hi", "Deva"), ("ru", "Latn"), ("de", "Latn")]
    assert [asked for asked in known + unknown if identifier.has_label(*asked)] == known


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
