"""Grading by gold answers: what a response gives as its answer, and whether that is a gold one."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from glottoscope.answers.grading.choices import options_of, stated_choice
from glottoscope.answers.grading.cues import Cues, cues_of
from glottoscope.answers.grading.givens import read_question
from glottoscope.answers.grading.matching import Text
from glottoscope.answers.grading.numbers import Working
from glottoscope.answers.grading.numerals import Number, find_numbers
from glottoscope.answers.grading.own_text import (
    is_still_to_answer,
    without_copies,
    without_latex,
    without_next_question,
)
from glottoscope.answers.language.passages import without_long_copies
from glottoscope.spelling import answer_key, normalise

_AROUND_A_NUMBER = regex.compile(r"[\s\p{Sc}%.]*[年次个個名人岁歲]?")  # a Chinese number needs its counter
_CODE = regex.compile(r"0\d{3,}|\d+:\d+|\d+([./-])\d+\1\d{4}|\d{4}-.*")  # a postcode, a time or a date
_NOT_A_LETTER = regex.compile(r"[\W_]+")
_QUOTED = 12  # letters in a row that are not in the passage by chance


class Grade(NamedTuple):
    is_correct: bool
    stated_answer: str | None = None
    is_unfinished: bool = False  # the token limit came before any stated answer


@dataclass(frozen=True)
class GoldQuestion:
    """A question with its gold answers. `code` is the language that they were written for."""

    prompt: str
    code: str
    gold_answers: tuple[str, ...]
    choices: tuple[str, ...] = ()
    context: str | None = None
    answer_pattern: str | None = None

    @cached_property
    def can_be_graded(self) -> bool:
        """Not if an open question holds a gold word, since "not Rome but Milan" names it too.

        One alias is enough: with only the others, a right answer in the question's own words would count as wrong.
        """
        return bool(self.choices or self.answer_pattern or self._values) or self._words == self._all_words

    @property
    def has_words(self) -> bool:
        """Whether any answer is a word that a response might inflect."""
        return any(len(own) > 1 and own not in self._numbers for own in (*self.gold_answers, *self.choices))

    def is_gold(self, response: str) -> bool:
        """Whether the response is a gold answer and no more. That is right even if it copies much of the prompt."""
        return answer_key(response).strip(" .。") in {answer_key(gold).strip(" .。") for gold in self.gold_answers}

    def grade(self, response: str, language: str, is_truncated: bool | None = False, asked: str | None = None) -> Grade:
        """`language` is the response's code, and `asked` the whole prompt, if that had more than the question."""
        cues = cues_of(language, self.code)
        text = without_next_question(response, f"{asked or ''}\n{self.prompt}", cues)
        is_truncated = is_truncated if text == response else False
        if self.answer_pattern:
            matches = list(re.finditer(self.answer_pattern, text))
            if not matches:
                return Grade(False, None, bool(is_truncated))
            found = next((part for part in matches[-1].groups() if part is not None), matches[-1][0]).strip()
            return Grade(self._read(normalise(found), language, cues, False).is_correct, found)
        text = normalise(text)
        if not self.is_gold(text):
            text = without_copies(text, dict.fromkeys([asked or self.prompt, self.prompt, self._question]))
            text = without_long_copies(text, self.context) if self.context else text
        return self._read(text, language, cues, is_truncated)

    def _read(self, response: str, language: str, cues: Cues, is_truncated: bool | None) -> Grade:
        plain = without_latex(response)
        if self.choices:
            options = options_of(self.choices, self.gold_answers, self.prompt)
            option = stated_choice(Text(plain, language, self.code), options, language, cues, is_truncated)
            if option is None:
                return Grade(False, None, bool(is_truncated))
            return Grade(answer_key(option.choice) in map(answer_key, self.gold_answers), option.choice)
        stated, words, is_worked = None, self._words, False
        if self._values:
            working = Working(plain, language, read_question(normalise(self._question), self.code), cues)
            number = self._quoted(working) or working.stated(is_truncated)
            is_worked = working.is_worked
            stated = number and plain[number.start : number.end]
            if number and not self._values.isdisjoint(number.values):
                return Grade(True, stated)
            if number and (is_worked or working.marked()):
                words = [gold for gold in words if gold not in self._numbers]  # "twelve" may be only a step too
        for version in dict.fromkeys([response, plain]) if words else ():
            text = Text(version, language, self.code)
            if span := next((span for gold in words for span in text.find(gold)), None):
                return Grade(True, text.text[span.start : span.end])
        is_open = stated is None and (is_worked or is_still_to_answer(plain, cues))
        return Grade(False, stated, bool(is_truncated) and is_open)

    def _quoted(self, working: Working) -> Number | None:
        """Returns the gold number if its clause is mostly quoted from the passage, since quoting it answers."""
        if not self.context or working.marked():
            return None
        passage = _letters(self.context)
        clauses = {
            working.clause_around(own): own for own in working.numbers if not self._values.isdisjoint(own.values)
        }
        for clause, number in clauses.items():
            letters = _letters(clause)
            runs = [letters[at : at + _QUOTED] in passage for at in range(len(letters) - _QUOTED + 1)]
            if 2 * sum(runs) > len(runs):
                return number
        return None

    @cached_property
    def _question(self) -> str:
        """The prompt without its passage, which may well hold the answer."""
        return self.prompt.replace(self.context, "").strip() if self.context else self.prompt

    @cached_property
    def _numbers(self) -> dict[str, Number]:
        numbers = {gold: _as_number(gold, self.code) for gold in self.gold_answers}
        return {gold: number for gold, number in numbers.items() if number}

    @cached_property
    def _values(self) -> set[Fraction]:
        return {value for number in self._numbers.values() for value in number.values}

    @cached_property
    def _all_words(self) -> list[str]:
        """The gold answers that are matched wherever they stand. A number in words is both."""
        return [gold for gold in self.gold_answers if gold not in self._numbers or self._numbers[gold].is_spelled]

    @cached_property
    def _words(self) -> list[str]:
        if self.answer_pattern or not self._all_words:
            return self._all_words
        question = Text(self._question, self.code, self.code)
        return [gold for gold in self._all_words if not any(question.find(gold))]


@lru_cache(maxsize=4096)
def _as_number(answer: str, code: str) -> Number | None:
    """Reads an answer that is a number and no more, but for a currency sign, a percent sign or a counter."""
    text = without_latex(normalise(answer))
    found = [] if _CODE.fullmatch(text) else find_numbers(text, code)
    if len(found) != 1 or not found[0].values:
        return None
    return found[0] if _AROUND_A_NUMBER.fullmatch(text[: found[0].start] + text[found[0].end :]) else None


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", answer_key(text))
