import csv
import random
import re
from importlib.resources import files

import pytest
from babel import Locale
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.grading.gold import GoldQuestion
from glottoscope.spelling import answer_key


def names_gold(response, gold_answers, language, choices=(), prompts=("",)):
    return GoldQuestion(prompts[0], language, tuple(gold_answers), tuple(choices)).grade(response, language).is_correct


FOUND = [
    ("Paris", "It is **PARIS**."),
    ("Paris", "Parisians live in _Paris_"),
    ("New York", "new\n  york"),
    ("Straße", "STRASSE"),
    ("Bogotá", "Bogota\u0301"),
    ("Οδυσσέας", "ΟΔΥΣΣΈΑΣ"),
    ("Côte d'Ivoire", "la Côte d’Ivoire"),
    ("Sauerstoff", "Sauer\u00adstoff"),
    ("C++", "in C++."),
    ("H2O", "H₂O"),
    ("İstanbul", "istanbul'dur"),
    ("istanbul", "İSTANBUL"),
    ("altmış", "ALTMIŞ"),
    ("Irak", "ırak"),
    ("4", "It is 4."),
    ("3.4", "about 3.4 m"),
    ("24", "a 24-hour day"),
    ("-4", "It is −4."),
    ("19", "COVID-19"),
    ("12", "一年有１２个月"),
    ("12", "1年は12ヶ月です"),
    ("12", "12개월입니다"),
    ("12", "มี12เดือน"),
    ("12", "साल में १२ महीने"),
    ("十二", "一年有十二个月"),
    ("四川", "第一四川"),
    ("北京", "首都是北京。"),
    ("Tokyo", "首都はTokyoです"),
    ("ロンドン", "首都はﾛﾝﾄﾞﾝです"),
    ("ปารีส", "เมืองหลวงคือปารีสครับ"),
    ("서울", "수도는 서울입니다"),
    ("서울", "서울은 수도이다"),
    ("Seoul", "Seoul입니다"),
    ("दिल्ली", "राजधानी दिल्ली।"),
    ("مدريد", "هي مَدْرِيدُ."),
]
NOT_FOUND = [
    ("Paris", "Parisian"),
    ("Paris", "comparison"),
    ("Paris", ""),
    (" ", "Any text"),
    ("a.c", "abc"),
    ("Bogota", "Bogota\u0301"),
    ("Рим", "Крим"),
    ("kır", "kir"),
    ("4", "14"),
    ("4", "42"),
    ("4", "3.4"),
    ("4", "4,5"),
    ("4", "3/7 or ¼"),
    ("4", "It is -4"),
    ("2", "H2O"),
    ("12", "有112个"),
    ("12", "有12万个"),
    ("十二", "二十二"),
    ("六十", "六十五分钟"),
    ("मार", "मारा"),
    ("राम", "विराम"),
    ("भारत", "भारतीय"),
    ("ป", "ปี"),
    ("มา", "เมา"),
    ("인도", "인도네시아"),
    ("산소", "이산소"),
]


@pytest.mark.parametrize(("gold", "response"), FOUND)
def test_found(gold, response):
    assert names_gold(response, ["something else", gold], "en")


@pytest.mark.parametrize(("gold", "response"), NOT_FOUND)
def test_not_found(gold, response):
    assert not names_gold(response, [gold], "en")


@given(st.text("abAé", min_size=1, max_size=2), st.text("abBÉ .,'", max_size=30))
def test_latin_words_follow_regular_word_boundaries(gold, response):
    flags = re.I if len(gold) > 1 else 0
    assert names_gold(response, [gold], "yo") == bool(re.search(rf"\b{gold}\b", response, flags))


def test_each_starter_answer_matches_itself_and_not_its_question():
    with (files("glottoscope") / "starter" / "questions.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            answers = row["answers"].split("|")
            assert all(names_gold(f"({answer}).", [answer], row["language"]) for answer in answers), row
            assert not names_gold(row["prompt"], answers, row["language"]), row


@pytest.mark.parametrize(
    ("language", "gold", "response"),
    [
        ("ar", "الأكسجين", "نحتاج للأكسجين"),
        ("ar", "أفريقيا", "وبإفريقيا"),
        ("ar", "12", "بـ12 شهرا"),
        ("arz", "مصر", "بمصر"),
        ("cs", "Disney", "od Disneyho"),
        ("cs", "Česká republika", "v České republice"),
        ("de", "Obama", "Obamas Rede"),
        ("de", "Vereinigte Staaten", "in den Vereinigten Staaten"),
        ("el", "Λονδίνο", "του Λονδίνου"),
        ("en", "Volcano", "Two volcanoes"),
        ("en", "mouse", "mice"),
        ("et", "Einstein", "Einsteini teooria"),
        ("fi", "Papworth", "Papworthissa"),
        ("fi", "kaksitoista", "kahdestatoista"),
        ("he", "אוסטרליה", "שבאוסטרליה"),
        ("he", "חמצן", "החמצן"),
        ("he", "סין", "בסין"),
        ("hr", "Zagreb", "u Zagrebu"),
        ("hu", "Budapest", "Budapesten"),
        ("is", "Skýþía", "í Skýþíu"),
        ("no", "Norge", "Norges hovedstad"),
        ("pl", "Afryka", "w Afryce"),
        ("ru", "Кислород", "из кислорода"),
        ("ru", "Африка", "в африке"),
        ("ru", "Нигер", "в Нигере"),
        ("ru", "Нигерия", "в Нигерии"),
        ("ru", "Солнечная система", "в солнечной системе"),
        ("ru", "Южная Корея", "в Южной Корее"),
        ("tr", "Afrika", "Afrika'dadır"),
        ("tr", "Fenikeli", "Fenikeliler"),
        ("tr", "oksijen", "oksijendir"),
        ("uk", "дев'ять", "з дев’яти"),
    ],
)
def test_forms_of_the_gold_answer(language, gold, response):
    assert names_gold(response, [gold], language)


@pytest.mark.parametrize(
    ("language", "gold", "response"),
    [
        ("ar", "12", "ب12.5"),
        ("ar", "ألمانيا", "رومانيا"),
        ("en", "Australia", "Australian"),
        ("en", "universe", "university"),
        ("en", "He", "his"),
        ("en", "Jobs", "a good job"),
        ("en", "March", "they marched"),
        ("en", "C++", "Cs++"),
        ("en", "1990", "the 1990s"),
        ("fi", "Georgia", "Georgen"),
        ("fr", "été", "Il est là"),
        ("he", "לב", "כלב"),
        ("he", "מים", "שמים"),
        ("it", "sei", "Sono sette, ed è vero"),
        ("ru", "Австрия", "в Австралии"),
        ("ru", "Колумбия", "Колумбом"),
        ("ru", "Нигер", "в Нигерии"),
        ("ru", "Нигерия", "в Нигере"),
        ("ru", "Южная Корея", "в Северной Корее"),
        ("ru", "Южная Корея", "не в Южной. Корею"),
        ("tr", "Çin", "Çinli"),
        ("tr", "İtalya", "İtalyan"),
    ],
)
def test_other_words_that_look_like_it(language, gold, response):
    assert not names_gold(response, [gold], language)


@pytest.mark.parametrize("language", ["eu", "pl", "ro", "ru"])
def test_no_country_is_a_form_of_another(language):
    names = sorted({name for name in Locale(language).territories.values() if name.isalpha()})
    assert [name for name in names if names_gold(". ".join(set(names) - {name}), [name], language)] == []


@pytest.mark.parametrize(
    ("language", "gold", "response", "expected"),
    [
        ("de", "1000", "1,000", True),
        ("de", "300000", "etwa 300 000 km", True),
        ("de", "300", "etwa 300 000 km", False),
        ("de", "1000,5", "1.000,5", True),
        ("de", "3.14", "etwa 3,14", True),
        ("de", "125", "0.125", False),
        ("de", "1000", "1.0000", False),
        ("en", "1,000", "1000", True),
        ("en", "3.14", "3,14", False),
        ("en", "1000", "1,000,000", False),
        ("en", "1000", "-1,000", False),
        ("en", "12", "in 12 100-metre races", True),
        ("de-CH", "1000", "1’000", True),
        ("en", "1000", "1\u202f000", True),
        ("fr", "5", "5\n100 autres", True),
        ("fr", "1945", "en 1945 300 000 soldats", True),
        ("ar", "1000", "١٬٠٠٠", True),
        ("zh", "1000", "有1,000米", True),
        ("ace", "1000", "1,000", True),
    ],
)
def test_numbers(language, gold, response, expected):
    assert names_gold(response, [gold], language) == expected


@given(st.integers(0, 10**12), st.integers(0, 10**4), st.sampled_from(["en", "de", "es", "fr", "hi", "th"]))
def test_a_grouped_number_matches_itself_and_no_other(number, other, locale):
    response = f"({format_decimal(number, locale=locale)})."
    for gold in (number, other, number // 1000, number % 1000):
        assert names_gold(response, [str(gold)], locale) == (gold == number)


@pytest.mark.parametrize(
    ("gold", "choices", "response", "expected"),
    [
        ("South Sudan", "Sudan|South Sudan", "South Sudan.", True),
        ("South Sudan", "Sudan|South Sudan", "South Sudan or Sudan.", False),
        ("Sudan", "Sudan|South Sudan", "South Sudan.", False),
        ("Sudan", "Sudan|South Sudan", "Sudan.", True),
        ("Rome|Roma", "ROME|Roma|Milan", "Rome, or Roma", True),
        ("B|Paris", "A|B|C", "Paris is a city.", True),
        ("B|Paris", "A|B|C", "A) Paris", False),
        ("B", "B|B minor", "Straße, Maße, Füße: B minor", False),
        ("sports", "sports|travel", "A sport, or his travels.", False),
        ("glass", "glass|glasses", "Glasses.", False),
        ("glasses", "glass|glasses", "Glasses.", True),
    ],
)
def test_choices(gold, choices, response, expected):
    assert names_gold(response, gold.split("|"), "en", choices=choices.split("|")) == expected


CHOICES = ["Guinea", "Papua New Guinea", "Guinea-Bissau", "New York", "York"]


@given(st.sampled_from(CHOICES), st.lists(st.sampled_from(CHOICES), max_size=3), st.integers(0, 2))
def test_only_the_gold_choice_may_be_named_however_often_the_prompt_is_copied(gold, named, n_copies):
    prompt = f"Pick one: {', '.join(CHOICES)}?"
    response = f"{prompt.upper()}\n" * n_copies + " or ".join(named)
    assert names_gold(response, [gold], "en", choices=CHOICES, prompts=[prompt]) == (set(named) == {gold})


def test_an_answer_may_start_with_the_words_of_its_prompt():
    assert names_gold("Kuwait City", ["Kuwait City"], "en", prompts=["Kuwait?"])
    assert names_gold("Is it < or >? >", [">"], "en", choices=["<", ">"], prompts=["Is it < or >?"])


@given(st.text(max_size=20), st.text("aZßİıяبא", min_size=1, max_size=5), st.sampled_from(["ar", "is"]))
def test_any_word_is_found_on_a_line_of_its_own(before, gold, language):
    assert names_gold(f"{before}\n{gold}", [gold], language)


@pytest.mark.parametrize("language", ["ar", "cs", "de", "fi", "is", "ru", "tr"])
def test_names_in_pud_are_found_from_their_lemmas_and_only_in_their_sentences(corpora, language):
    sentences, names = [], []
    for block in (corpora / "pud" / f"{language}_pud-ud-test.conllu").read_text("utf-8").strip().split("\n\n"):
        text = re.search("^# text = (.*)", block, re.M)[1]
        words = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        sentences.append((text, {answer_key(form) for word in words for form in word[1:3]}))
        names += [(text, word[2]) for word in words if word[3] == "PROPN" and word[2] != "_"]
    assert len(names) > 1000
    assert sum(names_gold(text, [name], language) for text, name in names) >= 0.9 * len(names)

    drawn = random.Random(0).choices(sentences, k=len(names))
    others = [(text, name) for (text, own), (_, name) in zip(drawn, names, strict=True) if answer_key(name) not in own]
    assert sum(names_gold(text, [name], language) for text, name in others) < 0.01 * len(others)
