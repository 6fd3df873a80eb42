"""The words by which a reader finds the answer in a response: "answer", "therefore", "not" and a few more.

cues.csv lists them by language, and is model-written. A word that ends in * may go on with any letters.
"""

import csv
from functools import cache
from importlib.resources import files

import regex

from glottoscope.languages import find_language, macrolanguage
from glottoscope.spelling import normalise

UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Yi}\p{Line_Break=Complex_Context}"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"  # of a script that has spaces between its words
FLAGS = regex.V1 | regex.I
_LETTER = f"(?-i:{LETTER})"  # ignoring case would only make the class slow
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A full stop before a small letter ends an abbreviation, and one before a digit is part of a number.
SENTENCE_END = regex.compile(r"\n|(?<!\.)\.++(?=[*\"'”»)]*+(?:\s*+$|\s++(?!\p{Ll})|\p{Han}))|(?!\.)\p{STerm}")
BOX = "⟦"  # stands for \boxed{
BOX_MARK = regex.compile(BOX)


class Cues:
    """The cues of some languages. Each column of the table is an attribute, which is compiled when it is first used."""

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

    def __init__(self, languages: frozenset[str]) -> None:
        self._rows = [_table()[language] for language in languages]

    def __getattr__(self, column: str) -> regex.Pattern[str]:
        cells = "|".join(filter(None, (row[column] for row in self._rows)))
        return vars(self).setdefault(column, _any_word(normalise(cells).split("|")))


_cues = cache(Cues)


@cache
def cues_of(*codes: str) -> Cues:
    """Returns the cues of these languages and of English, which any response may slip into."""
    return _cues(frozenset({"en", *(key for code in codes for key in listed_as(code))}))


def listed_as(code: str) -> set[str]:
    """Returns the rows of the table that serve a language: none, its own, or its macrolanguage's."""
    key = str(find_language(code))
    return {key, macrolanguage(key) or key} & _table().keys()


@cache
def _table() -> dict[str, dict[str, str]]:
    with (files("glottoscope.answers.grading") / "cues.csv").open(encoding="utf-8") as file:
        return {row["language"]: row for row in csv.DictReader(file)}


def _any_word(words: list[str]) -> regex.Pattern[str]:
    words = sorted(set(words), key=lambda word: (-len(word), word))
    unspaced = [regex.escape(word) for word in words if _IS_UNSPACED.match(word)]
    spaced = [regex.escape(word).replace(r"\*", f"{_LETTER}*+") for word in words if not _IS_UNSPACED.match(word)]
    return regex.compile("|".join([rf"(?<!{_LETTER})(?:{'|'.join(spaced)})(?!{_LETTER})", *unspaced]), FLAGS)
