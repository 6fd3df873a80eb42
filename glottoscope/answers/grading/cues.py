"""The words by which a reader finds the answer in a response: "answer", "therefore", "not" and a few more.

cues.csv lists them by language, and is model-written. A word that ends in * may go on with any letters.
"""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import regex

from glottoscope.languages import find_language, macrolanguage
from glottoscope.spelling import normalise

UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Yi}\p{Line_Break=Complex_Context}"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"  # of a script that has spaces between its words
FLAGS = regex.V1 | regex.I
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A full stop before a small letter ends an abbreviation, and one before a digit is part of a number.
SENTENCE_END = regex.compile(r"\n|(?<!\.)\.++(?=[*\"'”»)]*+(?:\s*+$|\s++(?!\p{Ll})|\p{Han}))|(?!\.)\p{STerm}")
BOX = "⟦"  # stands for \boxed{


class Cues(NamedTuple):
    answer: regex.Pattern[str]
    question: regex.Pattern[str]
    therefore: regex.Pattern[str]
    because: regex.Pattern[str]
    correct: regex.Pattern[str]
    negation: regex.Pattern[str]
    either: regex.Pattern[str]
    maybe: regex.Pattern[str]
    aside: regex.Pattern[str]  # a check or a note
    cannot: regex.Pattern[str]
    when: regex.Pattern[str]


@cache
def cues_of(*codes: str) -> Cues:
    """Returns the cues of these languages and of English, which any response may slip into."""
    return _compiled(frozenset({"en", *(key for code in codes for key in listed_as(code))}))


def listed_as(code: str) -> set[str]:
    """Returns the rows of the table that serve a language: none, its own, or its macrolanguage's."""
    key = str(find_language(code))
    return {key, macrolanguage(key) or key} & _table().keys()


@cache
def _table() -> dict[str, list[str]]:
    with (files("glottoscope.answers.grading") / "cues.csv").open(encoding="utf-8") as file:
        return {language: cells for language, *cells in list(csv.reader(file))[1:]}


@cache
def _compiled(languages: frozenset[str]) -> Cues:
    columns = zip(*(_table()[language] for language in sorted(languages)), strict=True)
    return Cues(*(_any_word(normalise("|".join(filter(None, cells))).split("|")) for cells in columns))


def _any_word(words: list[str]) -> regex.Pattern[str]:
    words = sorted(set(words), key=lambda word: (-len(word), word))
    unspaced = [regex.escape(word) for word in words if _IS_UNSPACED.match(word)]
    spaced = [regex.escape(word).replace(r"\*", f"{LETTER}*+") for word in words if not _IS_UNSPACED.match(word)]
    return regex.compile("|".join([rf"(?<!{LETTER})(?:{'|'.join(spaced)})(?!{LETTER})", *unspaced]), FLAGS)
