"""The numbers that a question gives, which a response may repeat without answering."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import regex

from glottoscope.answers.grading.cues import LETTER, SENTENCE_END, UNSPACED, cues_of, listed_as
from glottoscope.answers.grading.numerals import Number, find_numbers
from glottoscope.answers.grading.own_text import without_numbering

_YEAR = regex.compile(r"(?:1[5-9]|20)(?!00)\d\d")
_BEFORE = regex.compile(rf"(?<=(\p{{Sc}}|[{UNSPACED}]{{2}}|{LETTER}{{4}}) ?)", regex.V1)
_AFTER = regex.compile(rf"[ -]?([%\p{{Sc}}{UNSPACED}]|{LETTER}{{1,3}})", regex.V1)


class Question(NamedTuple):
    """A question as its numbers, and what it asks for."""

    values: frozenset[Fraction]
    phrases: frozenset[tuple[Fraction, str]]  # each number with a word beside it
    is_calculation: bool
    may_ask_when: bool


@lru_cache(maxsize=4096)
def read_question(text: str, code: str) -> Question:
    numbers = [number for number in find_numbers(without_numbering(text), code) if number.values]
    # The word for one is often an article.
    n_quantities = sum(not (own.is_minor or own.values == (1,) or is_year(own, text)) for own in numbers)
    has_story = len(text) > 100 or any(end.end() < len(text.rstrip()) for end in SENTENCE_END.finditer(text))
    return Question(
        frozenset(value for number in numbers for value in number.values),
        frozenset(phrase for number in numbers for phrase in phrases(number, text)),
        n_quantities > 1 or (n_quantities == 1 and has_story),
        not (text and listed_as(code)) or cues_of(code).when.search(text) is not None,
    )


def is_year(number: Number, text: str) -> bool:
    return _YEAR.fullmatch(text, number.start, number.end) is not None


def phrases(number: Number, text: str) -> set[tuple[Fraction, str]]:
    beside = {"<": _BEFORE.match(text, number.start), ">": _AFTER.match(text, number.end)}
    return {(value, side + word[1].lower()) for side, word in beside.items() if word for value in number.values}
