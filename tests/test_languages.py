import pytest

from glottoscope import languages


@pytest.mark.parametrize(
    ("codes", "key"),
    [
        ("ar arb arabic Arabic", "ar"),
        ("zh cmn_Hani zh-CN ZH_tw zho chinese", "zh"),
        ("iw he heb", "he"),
        ("jw jv", "jv"),
        ("tl tgl fil", "fil"),
        ("no nor", "no"),
        ("nan", "nan"),
        ("NA", "na"),
        ("mni-Mtei", "mni"),
    ],
)
def test_one_key_per_language(codes, key):
    assert {languages.find_language(code) for code in codes.split()} == {key}


@pytest.mark.parametrize("code", ["", "xx", "calv", "talk_name", "und", "zxx_Latn", "x-private", "12", "en us gb"])
def test_what_is_no_language_has_no_key(code):
    assert languages.find_language(code) is None


def test_a_files_own_code_keeps_its_identity_but_not_its_spelling():
    assert [languages.tidy_code(code) for code in ("ZH_tw", " IW", "tl", "mni-mtei")] == [
        "zh-TW",
        "iw",
        "tl",
        "mni-Mtei",
    ]


def test_labels():
    labels = [
        "__label__cmn_Hani",
        "zh-Hant",
        "un",
        "xxx",
        "und_Zyyy",
        "zxx_Latn",
        "Unknown",
        "xx-Bugi",
        "nan",
    ]
    assert [languages.label_language(label) for label in labels] == ["zh", "zh", *[None] * 6, "nan"]
