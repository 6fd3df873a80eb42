"""Which of a response's numbers is its answer. The gold answer plays no part in that."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, groupby, islice
from math import ceil

import regex

from glottoscope.answers.grading.cues import BOX, BOX_MARK, LETTER, SENTENCE_END, UNSPACED, Cues
from glottoscope.answers.grading.givens import Question, is_year, phrases
from glottoscope.answers.grading.numerals import Number, find_numbers
from glottoscope.answers.grading.own_text import without_numbering

_EQUALS = regex.compile(r"[=≈][\s*_({~]{0,9}(?:\p{Sc}|USD|EUR|Rs\.?)?[\s*]{0,4}")
_OPERATION = regex.compile(r"[^\d\n=.,;:]{0,20}?(?:[+×÷·/]|(?<!\*)\*(?!\*)| [-x:] |(?<=\d)[-x])[ (\p{Sc}]{0,4}\d")
_DANGLING = regex.compile(r"(?:[-+×÷/=(]| (?:by|times|plus|minus|por|más|menos|mal|par|fois|на))\s*$", regex.REVERSE)
_BRACKETED = regex.compile(r"\([^()\n]{1,300}\)")
_BOLD = regex.compile(r"\*\*[^*\n]{1,300}\*\*")
# What may stand between the word "answer" and the answer itself, or else the sentence that holds it.
_FEW_WORDS = rf"(?:{LETTER}{{1,8}} )?(?:{LETTER}{{1,6}}|[{UNSPACED}]{{1,4}})?"
_TO_NUMBER = regex.compile(rf"[^\w\n:]*+{_FEW_WORDS}[^\w\n.,]*+\n*+[^\w\n]*+", regex.V1)
_TO_SENTENCE = regex.compile(r"[^\d\n:.?!。]{0,30}:(?!\d)|[*\"' ]{0,4}(?:\n|>)")
_UNIT = regex.compile(r"[\p{L}\p{M} ]{2,14}")
_FARTHEST = 300  # characters from a mark to its number
_SIGNS = regex.compile(r"[\W_]*+")
_LABEL = regex.compile(r"[^\d\n.:]{1,40}:")


class Working:
    """A response as clauses with numbers."""

    def __init__(self, text: str, code: str, question: Question, cues: Cues) -> None:
        self.text, self._question, self._cues = without_numbering(text), question, cues
        text = self.text
        # The word for one is an article too, unless it is all that is said.
        self.numbers = [
            number
            for number in _with_durations_joined(find_numbers(text, code), text)
            if not number.is_spelled or number.values[0] != 1 or len(text.strip(" .。*\n")) == number.end - number.start
        ]
        self._starts = [number.start for number in self.numbers]
        self._first_seen = {number.values: number for number in reversed(self.numbers)}
        after_equals = {found.end() for found in _EQUALS.finditer(text)}
        self._results = [own for own in self.numbers if own.start in after_equals and not self._is_operand(own)]
        self.is_worked = question.is_calculation or (bool(self._results) and any(map(self._is_operand, self.numbers)))
        self._bracketed, self._bold = (self._inside(pattern) for pattern in (_BRACKETED, _BOLD))
        self._conclusions = {found.start() for found in cues.therefore.finditer(text)}
        self._bounds = sorted({0, *self._conclusions, *(found.end() for found in SENTENCE_END.finditer(text))})

    def stated(self, is_truncated: bool | None) -> Number | None:
        """A marked answer stands. Otherwise a worked solution ends with its answer, and a plain reply begins so."""
        answer = self.marked(is_truncated) or self._unmarked(is_truncated)
        return None if answer is None or self._is_one_of_several(answer) else answer

    def marked(self, is_truncated: bool | None = False) -> Number | None:
        """Returns the last answer that is in a box, or follows a word such as "answer"."""
        marks = [found for pattern in (self._cues.answer, BOX_MARK) for found in pattern.finditer(self.text)]
        # Of several marks before one number, the nearest speaks for it. "</answer>" is none.
        ends = sorted(found.end() for found in marks if self.text[found.start() - 1 : found.start()] != "/")
        nearest = {bisect_left(self._starts, end): end for end in ends}
        answers = (self._after_mark(nearest[at], at) for at in reversed(nearest) if at < len(self.numbers))
        last, before = islice(chain(filter(None, answers), [None, None]), 2)
        # The token limit can stop a repeated answer between its digits.
        return before if is_truncated and last and before and last.end == len(self.text) else last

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
        return None if self._is_heading(mark, answer) or self._is_remark(answer) else answer

    def _is_heading(self, mark: int, number: Number) -> bool:
        """Whether "Answer:" stands before all the working, and the working goes on after this number."""
        last = self._results[-1] if self._results else self.numbers[-1]
        is_first = not self._results or self._results[0].start >= mark
        return self.is_worked and is_first and last.start >= self._clause_end(number)

    def _unmarked(self, is_truncated: bool | None) -> Number | None:
        clauses = [list(own) for _, own in groupby(self.numbers, self._clause_of)]
        if not clauses:
            return None
        is_cut = is_truncated or (is_truncated is None and self.is_worked and _DANGLING.match(self.text))
        if self._opens_alone(clauses[0]) and (is_cut or not self._results):
            return clauses[0][0]
        if not self.is_worked:
            answer = min(map(self._choose, clauses), key=self._doubt)
            return None if is_cut and self._is_given(answer) else answer
        if is_cut:
            return self._said_again(clauses)
        if self._cues.cannot.search(self.text, self.numbers[-1].end):
            return None
        return min(reversed(list(self._outside_asides(clauses))), key=self._is_remark)

    def _said_again(self, clauses: list[list[Number]]) -> Number | None:
        """Returns the result of working that was finished, and only ran out of tokens in repeating its conclusion."""
        if len(clauses) < 3 or not self._results or self._results[-1].start >= clauses[-3][0].start:
            return None
        answer = self._choose(clauses[-2])
        is_again = self.clause_around(answer).strip() == self.clause_around(clauses[-3][0]).strip()
        return answer if is_again and self._is_result(answer) else None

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
        is_slight = bool(self._results) and (answer.is_spelled or self.clause_around(answer).endswith("?"))
        return is_slight or self._is_restated(answer) or answer in self._bracketed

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
        first_new = min(clause, key=lambda own: (*self._doubt(own), not self._is_year_asked(own), own.values == (1,)))
        # A calculation that only has the question's numbers names what it was given first.
        is_all_given = self.is_worked and self._is_restated(first_new)
        answer = next(filter(self._is_result, reversed(clause)), clause[-1] if is_all_given else first_new)
        later = (own for own in reversed(clause) if own.start > answer.start and self._follows_from(own, answer))
        return next(later, answer)

    def _doubt(self, number: Number) -> tuple[bool, ...]:
        """Orders numbers by how unlikely they are to be the answer, as the year in "As of 2023 there are 195" is."""
        is_idle_year = not self._question.may_ask_when and is_year(number, self.text)
        # Small numbers in words, and single Han numerals, are often part of a phrase: "two things", 十分.
        is_phrase = number.is_spelled and (number.values[0] <= 2 or number.end - number.start == 1)
        return self._is_restated(number), self._is_given(number), number.is_minor, is_phrase, is_idle_year

    def _is_year_asked(self, number: Number) -> bool:
        return self._question.may_ask_when and not self.is_worked and is_year(number, self.text)

    def _follows_from(self, number: Number, earlier: Number) -> bool:
        """Whether a new number goes on from another without an equals sign: rounded, in percent, or by + or ×."""
        if self._first_seen[number.values] != number or self._is_given(number) or number.values in ((), (1,)):
            return False
        if not earlier.values or not self._question.is_calculation:
            return False
        at = bisect_left(self._starts, number.start)
        near = [own.values[0] for own in self.numbers[max(at - 3, 0) : at] if own.values]
        pairs = [pair for pair in combinations(near, 2) if earlier.values[0] in pair]
        is_rounded = self._is_result(earlier) and abs(number.values[0] - earlier.values[0]) <= 1
        has_sign = self.text[number.end : number.end + 2].lstrip().startswith("%")
        wholes = [Fraction(1), *near]
        is_percent = has_sign and any(number.values[0] * whole == 100 * earlier.values[0] for whole in wholes)
        return is_rounded or is_percent or any(number.values[0] in (a + b, a * b) for a, b in pairs)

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
        """Whether the number is the latest result of an equals sign, or repeats that, or rounds it up."""
        at = bisect_right(self._results, self._clause_end(number), key=lambda own: own.start + 1)
        latest = self._results[at - 1].values if at else ()
        return not set(number.values).isdisjoint([*latest, *map(ceil, latest)])

    def _is_operand(self, number: Number) -> bool:
        return _OPERATION.match(self.text, number.end) is not None

    def _is_given(self, number: Number) -> bool:
        return not self._question.values.isdisjoint(number.values)

    def _is_restated(self, number: Number) -> bool:
        """Whether the question has this number beside the same word: its "16 eggs", and not just some 16."""
        return self._is_given(number) and not self._question.phrases.isdisjoint(phrases(number, self.text))

    def _opens_alone(self, clause: list[Number]) -> bool:
        first = clause[0]
        rest = self.text[first.end : self._clause_end(first)]
        is_short = len(clause) == 1 and len(rest.split()) <= 2 and len(rest) < 20 and not self._is_restated(first)
        return is_short and _SIGNS.fullmatch(self.text, 0, first.start) is not None and not first.is_spelled

    def clause_around(self, number: Number) -> str:
        return self.text[self._bounds[self._clause_of(number) - 1] : self._clause_end(number)]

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


def _with_durations_joined(numbers: list[Number], text: str) -> list[Number]:
    """Reads "2 hours 40 minutes" as one number, where the response has also said 160."""
    said, joined = {number.values for number in numbers}, numbers[:1]
    for number in numbers[1:]:
        before = joined[-1]
        is_near = before.values and number.values and _UNIT.fullmatch(text, before.end, number.start)
        if (
            is_near
            and before.values[0] > 0 < number.values[0] < 60
            and (minutes := (60 * before.values[0] + number.values[0],)) in said
        ):
            joined[-1] = before._replace(end=number.end, values=minutes)
        else:
            joined.append(number)
    return joined
