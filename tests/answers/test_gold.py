import csv
import re
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.gold import contains_gold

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
    ("4", "3, 4, 5"),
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
    assert contains_gold(response, ["something else", gold])


@pytest.mark.parametrize(("gold", "response"), NOT_FOUND)
def test_not_found(gold, response):
    assert not contains_gold(response, [gold])


@given(st.text("abAé", min_size=1, max_size=2), st.text("abBÉ .,'", max_size=30))
def test_latin_words_follow_regular_word_boundaries(gold, response):
    assert contains_gold(response, [gold]) == bool(re.search(rf"\b{gold}\b", response, re.I))


def test_each_starter_answer_matches_itself_and_not_its_question():
    with (files("glottoscope") / "starter" / "questions.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            answers = row["answers"].split("|")
            assert all(contains_gold(f"({answer}).", [answer]) for answer in answers), row
            assert not contains_gold(row["prompt"], answers), row
