"""Which of a response's numbers is its answer. The gold answer plays no part in that."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, groupby
from typing import NamedTuple

import regex

from glottoscope.answers.grading.cues import BOX, LETTER, SENTENCE_END, UNSPACED, Cues, cues_of, listed_as
from glottoscope.answers.grading.numerals import Number, find_numbers

_STEP = r"step|schritt|paso|passo|étape|шаг|hatua(?: ya)?|ধাপ|దశ|चरण|ขั้นตอนที่|ขั้นที่|步骤|ステップ|手順|단계"
_STEP_NUMBER = regex.compile(rf"(?<!{LETTER})(?:{_STEP}) ?\d\d?(?!\d)|第 ?\d\d? ?步", regex.V1 | regex.I)
_LIST_NUMBER = regex.compile(r"^[ \t*#>-]{0,12}\(?(\d\d?)(?:[.)、।](?!\d)|:(?= ))(?=[^\w\n]{0,20}\w)", regex.M)
_INLINE_LIST = regex.compile(r"(?<=[.:;] )\(?(\d\d?)\)(?= )")
_EQUALS = regex.compile(r"[=≈][\s*_({~]{0,9}(?:\p{Sc}|USD|EUR|Rs\.?)?[\s*]{0,4}")
_OPERATION = regex.compile(r"[^\d\n=.,;:]{0,20}?(?:[+×÷·/]|(?<!\*)\*(?!\*)| [-x:] |(?<=\d)[-x])[ (\p{Sc}]{0,4}\d")
_DANGLING = regex.compile(r"(?:[-+×÷/=(]| (?:by|times|plus|minus|por|más|menos|mal|par|fois|на))\s*$", regex.REVERSE)
_BRACKETED = regex.compile(r"\([^()\n]{1,300}\)")
_BOLD = regex.compile(r"\*\*[^*\n]{1,300}\*\*")
# What may stand between the word "answer" and the answer itself, or else the sentence that holds it.
_TO_NUMBER = regex.compile(
    rf"[^\w\n]*+(?:{LETTER}{{1,8}} )?(?:{LETTER}{{1,6}}|[{UNSPACED}]{{1,4}})?[^\w\n.,]*+\n*+[^\w\n]*+", regex.V1
)
_TO_SENTENCE = regex.compile(r"[^\d\n:.?!。]{0,30}:(?!\d)|[*\"' ]{0,4}(?:\n|>)")
_HASHES = regex.compile(r"^#### ?(?=\S{1,20} *$)", regex.M)  # GSM8K's mark
_YEAR = regex.compile(r"(?:1[5-9]|20)(?!00)\d\d")
_FARTHEST = 300  # characters from a mark to its number
_SIGNS = regex.compile(r"[\W_]*+")
_LABEL = regex.compile(r"[^\d\n.:]{1,40}:")
_BEFORE = regex.compile(rf"(?<=(\p{{Sc}}|[{UNSPACED}]{{2}}|{LETTER}{{4}}) ?)", regex.V1)
_AFTER = regex.compile(rf"[ -]?([%\p{{Sc}}{UNSPACED}]|{LETTER}{{1,3}})", regex.V1)


class Question(NamedTuple):
    """What a question gives, which a response may repeat without answering, and what it asks for."""

    values: frozenset[Fraction]
    phrases: frozenset[tuple[Fraction, str]]  # each number with a word beside it
    is_calculation: bool
    may_ask_when: bool


@lru_cache(maxsize=4096)
def read_question(text: str, code: str) -> Question:
    numbers = [number for number in find_numbers(_without_numbering(text), code) if number.values]
    # The word for one is often an article.
    n_quantities = sum(not (own.is_minor or own.values == (1,) or _is_year(own, text)) for own in numbers)
    has_story = len(text) > 100 or any(end.end() < len(text.rstrip()) for end in SENTENCE_END.finditer(text))
    return Question(
        frozenset(value for number in numbers for value in number.values),
        frozenset(phrase for number in numbers for phrase in _phrases(number, text)),
        n_quantities > 1 or (n_quantities == 1 and has_story),
        not (text and listed_as(code)) or cues_of(code).when.search(text) is not None,
    )


class Working:
    """A response as clauses with numbers."""

    def __init__(self, text: str, code: str, question: Question, cues: Cues) -> None:
        self.text, self._question, self._cues = _without_numbering(text), question, cues
        text = self.text
        # The word for one is an article too, unless it is all that is said.
        self.numbers = [
            number
            for number in find_numbers(text, code)
            if not number.is_spelled or number.values[0] != 1 or len(text.strip(" .。*\n")) == number.end - number.start
        ]
        self._starts = [number.start for number in self.numbers]
        self._first_seen = {number.values: number for number in reversed(self.numbers)}
        after_equals = {found.end() for found in _EQUALS.finditer(text)}
        self._results = [own for own in self.numbers if own.start in after_equals and not self._is_operand(own)]
        self._is_worked = question.is_calculation or (bool(self._results) and any(map(self._is_operand, self.numbers)))
        self._bracketed, self._bold = (self._inside(pattern) for pattern in (_BRACKETED, _BOLD))
        self._conclusions = {found.start() for found in cues.therefore.finditer(text)}
        self._bounds = sorted({0, *self._conclusions, *(found.end() for found in SENTENCE_END.finditer(text))})

    def stated(self, is_truncated: bool | None) -> Number | None:
        """A marked answer stands. Otherwise a worked solution ends with its answer, and a plain reply begins so."""
        answer = self.marked() or self._unmarked(is_truncated)
        return None if answer is None or self._is_one_of_several(answer) else answer

    def marked(self) -> Number | None:
        """Returns the last answer that is in a box, or follows a word such as "answer"."""
        patterns = (self._cues.answer, _HASHES, BOX)
        marks = [found for pattern in patterns for found in regex.finditer(pattern, self.text)]
        # Of several marks before one number, the nearest speaks for it. "</answer>" is none.
        ends = sorted(found.end() for found in marks if self.text[found.start() - 1 : found.start()] != "/")
        nearest = {bisect_left(self._starts, end): end for end in ends}
        answers = (self._after_mark(nearest[at], at) for at in reversed(nearest) if at < len(self.numbers))
        return next(filter(None, answers), None)

    def _after_mark(self, mark: int, at: int) -> Number | None:
        first, clause = self.numbers[at], self._clause_from(at)
        gap = self.text[mark : first.start]
        if len(gap) > _FARTHEST:
            return None
        if self.text[mark - 1] == BOX:
            return None if "}" in gap else self._choose(clause) if self._is_operand(first) else first
        is_direct = _TO_NUMBER.fullmatch(gap) and not self._cues.negation.search(gap)
        is_plain = not (self._is_given(first) or first.is_minor or first.is_spelled) or clause == [first]
        if is_direct and is_plain and not self._is_operand(first):
            return None if self._is_restated(first) and self._is_heading(mark, first) else first
        if not (is_direct or _TO_SENTENCE.match(gap)):
            return None
        answer = self._choose(clause)
        is_repeat = self._is_restated(answer) and not self._is_result(answer) and answer != self.numbers[-1]
        return None if is_repeat or self._is_heading(mark, answer) else answer

    def _is_heading(self, mark: int, number: Number) -> bool:
        """Whether "Answer:" stands before all the working, and the working goes on after this number."""
        last = self._results[-1] if self._results else self.numbers[-1]
        is_first = not self._results or self._results[0].start >= mark
        return self._is_worked and is_first and last.start >= self._clause_end(number)

    def _unmarked(self, is_truncated: bool | None) -> Number | None:
        clauses = [list(own) for _, own in groupby(self.numbers, self._clause_of)]
        if not clauses:
            return None
        is_cut = is_truncated or (is_truncated is None and self._is_worked and _DANGLING.match(self.text))
        if self._opens_alone(clauses[0]) and (is_cut or not self._results):
            return clauses[0][0]
        if not self._is_worked:
            answer = min(map(self._choose, clauses), key=self._doubt)
            return None if is_cut and self._is_given(answer) else answer
        if is_cut or self._cues.cannot.search(self.text, self.numbers[-1].end):
            return None
        return min(reversed(list(self._outside_asides(clauses))), key=self._is_remark)

    def _outside_asides(self, clauses: list[list[Number]]) -> Iterator[Number]:
        """Yields each clause's number. After a check or a note has begun, only a new conclusion counts."""
        asides = (found.start() for found in self._cues.aside.finditer(self.text, clauses[0][-1].end))
        aside = next((at for at in asides if _LABEL.match(self.text, at)), len(self.text))
        for clause in clauses:
            answer = self._choose(clause)
            is_conclusion = self._bounds[self._clause_of(answer) - 1] in self._conclusions
            if answer.start < aside or (is_conclusion and not self._is_given(answer)):
                yield answer

    def _is_remark(self, answer: Number) -> bool:
        """Whether a clause with this number only repeats the question, or adds a remark."""
        if self._is_result(answer):
            return False
        return self._is_restated(answer) or answer in self._bracketed or (answer.is_spelled and bool(self._results))

    def _choose(self, clause: Sequence[Number]) -> Number:
        """Returns the number that a clause states: the latest result if it is there, and else the first new one."""
        for is_better in (
            lambda own: not (own.is_spelled and self._results),
            lambda own: own not in self._bracketed,
            lambda own: not self._is_operand(own),
            lambda own: own in self._bold and not self._is_restated(own),
        ):
            clause = list(filter(is_better, clause)) or clause
        # Beside another number, 1 is mostly a unit: "1 day has 24 hours".
        first_new = min(clause, key=lambda own: (*self._doubt(own), own.values == (1,)))
        # A calculation that only has the question's numbers names what it was given first.
        is_all_given = self._is_worked and self._is_restated(first_new)
        answer = next(filter(self._is_result, reversed(clause)), clause[-1] if is_all_given else first_new)
        later = (own for own in reversed(clause) if own.start > answer.start and self._follows_from(own, answer))
        return next(later, answer)

    def _doubt(self, number: Number) -> tuple[bool, ...]:
        """Orders numbers by how unlikely they are to be the answer, as the year in "As of 2023 there are 195" is."""
        is_idle_year = not self._question.may_ask_when and _is_year(number, self.text)
        # Small numbers in words, and single Han numerals, are often part of a phrase: "two things", 十分.
        is_phrase = number.is_spelled and (number.values[0] <= 2 or number.end - number.start == 1)
        return self._is_restated(number), self._is_given(number), number.is_minor, is_phrase, is_idle_year

    def _follows_from(self, number: Number, earlier: Number) -> bool:
        """Whether a new number goes on from another without an equals sign: rounded, or added or multiplied."""
        if self._first_seen[number.values] != number or self._is_given(number) or number.values in ((), (1,)):
            return False
        if not earlier.values or not self._question.is_calculation:
            return False
        at = bisect_left(self._starts, number.start)
        near = [own.values[0] for own in self.numbers[max(at - 3, 0) : at] if own.values]
        pairs = [pair for pair in combinations(near, 2) if earlier.values[0] in pair]
        is_rounded = self._is_result(earlier) and abs(number.values[0] - earlier.values[0]) <= 1
        return is_rounded or any(number.values[0] in (a + b, a * b) for a, b in pairs)

    def _is_one_of_several(self, answer: Number) -> bool:
        """Whether it stands in "17 or 18" or "17-18"."""
        at = bisect_left(self._starts, answer.start)
        for one, other in zip(self.numbers[max(at - 1, 0) : at + 1], self.numbers[max(at, 1) : at + 2], strict=False):
            between = self.text[one.end : other.start].strip(" ,$€*")
            is_joined = self._cues.either.fullmatch(between) or self.text[one.end : other.start] == "-"
            if is_joined and one.values != other.values and not self.text.startswith("%", other.end):
                return not self._is_result(answer) or between != "-"
        return False

    def _is_result(self, number: Number) -> bool:
        """Whether it is the latest result of an equals sign, or repeats that."""
        at = bisect_right(self._results, self._clause_end(number), key=lambda own: own.start + 1)
        return at > 0 and not set(number.values).isdisjoint(self._results[at - 1].values)

    def _is_operand(self, number: Number) -> bool:
        return _OPERATION.match(self.text, number.end) is not None

    def _is_given(self, number: Number) -> bool:
        return not self._question.values.isdisjoint(number.values)

    def _is_restated(self, number: Number) -> bool:
        """Whether the question has this number beside the same word: its "16 eggs", and not just some 16."""
        return self._is_given(number) and not self._question.phrases.isdisjoint(_phrases(number, self.text))

    def _opens_alone(self, clause: list[Number]) -> bool:
        first = clause[0]
        rest = self.text[first.end : self._clause_end(first)]
        is_short = len(clause) == 1 and len(rest.split()) <= 2 and len(rest) < 20 and not self._is_restated(first)
        return is_short and _SIGNS.fullmatch(self.text, 0, first.start) is not None and not first.is_spelled

    def _clause_of(self, number: Number) -> int:
        return bisect_right(self._bounds, number.start)

    def _clause_end(self, number: Number) -> int:
        at = self._clause_of(number)
        return self._bounds[at] if at < len(self._bounds) else len(self.text)

    def _clause_from(self, at: int) -> list[Number]:
        end = bisect_left(self._starts, self._clause_end(self.numbers[at]))
        return self.numbers[at : min(end, at + 50)]

    def _inside(self, pattern: regex.Pattern[str]) -> set[Number]:
        spans = ([bisect_left(self._starts, end) for end in found.span()] for found in pattern.finditer(self.text))
        return {number for first, last in spans for number in self.numbers[first:last]}


def _is_year(number: Number, text: str) -> bool:
    return _YEAR.fullmatch(text, number.start, number.end) is not None


def _phrases(number: Number, text: str) -> set[tuple[Fraction, str]]:
    beside = {"<": _BEFORE.match(text, number.start), ">": _AFTER.match(text, number.end)}
    return {(value, side + word[1].lower()) for side, word in beside.items() if word for value in number.values}


def _without_numbering(text: str) -> str:
    """Blanks the numbers of steps and list items, keeping the length. "18. That is all" begins no list."""
    blank = list(_STEP_NUMBER.finditer(text))
    last = 0
    for found in sorted([*_LIST_NUMBER.finditer(text), *_INLINE_LIST.finditer(text)], key=lambda own: own.start()):
        if int(found[1]) <= last + 1 or found.start():
            blank.append(found)
            last = int(found[1])
    letters = list(text)
    for found in blank:
        letters[found.start() : found.end()] = " " * len(found[0])
    return "".join(letters)
