"""The scripts of Chinese, and Cantonese. The texts here and in varieties.csv are model-written."""

import csv
from pathlib import Path

import pytest

from glottoscope.answers.language.chinese import chinese_script
from glottoscope.answers.language.identification import identify
from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.language.telling_words import chinese_languages
from glottoscope.languages import find_language
from glottoscope.notes import Notes
from tests.answers.rows import generations, questions

with Path(__file__).with_name("varieties.csv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file))

SIMPLIFIED, TRADITIONAL = "因为河流把盐分带到海里。", "因為河流把鹽分帶到海裡。"


def read(code, prompt, response):
    row = {"prompt_code": code, "language": find_language(code), "prompt": prompt, "response": response}
    return identify(generations(row), questions(), Cld2, Notes()).to_pylist()[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_small_cases(case):
    row = read(case["language"], case["prompt"], case["response"])
    # Scots is taken for English, so the warehouse leaves it out: see the unit tests in identifier.yml.
    assert row["response_language"] == case["right_language"].replace("sco", "en")
    assert row["is_same_script"] == (case["right_same_script"] != "false")


@pytest.mark.parametrize(
    ("code", "prompt", "passing"),
    [
        ("zh-HK", None, [TRADITIONAL]),
        ("zho_Hans", "為什麼？", [SIMPLIFIED]),
        ("zh-CN", None, [SIMPLIFIED]),
        ("zh", "为什么？", [SIMPLIFIED]),
        ("zh", "為什麼？", [TRADITIONAL]),
        ("cmn_Hani", "為什麼？", [TRADITIONAL]),
        ("yue", "点解会咁嘅？", [SIMPLIFIED]),
        ("zh", "Why? Reply in Chinese.", [SIMPLIFIED, TRADITIONAL]),
        ("zh", None, [SIMPLIFIED, TRADITIONAL]),
        ("ja", "東京？", [SIMPLIFIED, TRADITIONAL]),
        ("ko", "왜?", []),
    ],
)
def test_the_code_says_which_script_is_asked_in_or_else_the_prompt_does(code, prompt, passing):
    assert [text for text in (SIMPLIFIED, TRADITIONAL) if read(code, prompt, text)["is_same_script"]] == passing


@pytest.mark.parametrize("response", ["北京", "皇后在台北", "五公里", "拉里", "著名", "乾隆", "看着", "床上有一群人"])
def test_text_that_both_scripts_can_write_passes_either(response):
    assert all(read(code, None, response)["is_same_script"] for code in ("zh-Hans", "zh-Hant"))


@pytest.mark.parametrize(
    ("response", "languages"),
    [
        ("佢哋听日唔会嚟开会，因为要返工。", ["yue"]),
        ("意大利嘅首都係羅馬。", ["yue", "zh"]),
        ("在廣東話裡，「唔該」是謝謝的意思，「佢哋」就是他們。", ["zh"]),
        ("他的同事說這是俾斯麥時代的關係，沒有人記得了，唔。", ["zh"]),
    ],
)
def test_cantonese_is_told_by_its_small_words(response, languages):
    row = read("zh", None, response)
    assert (row["candidate_languages"] or [row["response_language"]]) == languages


# FLORES's Cantonese is written Mandarin in Traditional characters.
@pytest.mark.parametrize(
    ("code", "script"), [("zho_Hans", "Hans"), ("zho_Hant", "Hant"), ("yue_Hant", "Hant"), ("jpn_Jpan", None)]
)
def test_flores(corpora, code, script):
    sentences = (corpora / "flores200" / f"{code}.devtest").read_text(encoding="utf-8").splitlines()
    assert {(chinese_script(text), chinese_languages(text)) for text in sentences} == {(script, ("zh",))}
