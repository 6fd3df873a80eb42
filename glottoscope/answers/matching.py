"""Which answers a response names: a gold answer, or one of a question's choices."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import regex

from glottoscope.answers.inflection import inflection_of
from glottoscope.answers.numerals import translate_numbers, ungroup
from glottoscope.answers.spelling import answer_key, fold, is_one_letter, normalise

_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")

_HAN_NUMERAL = "[〇零一二两兩三四五六七八九十百千万萬亿億]"
_NUMBER = regex.compile(rf"(?:[\d.,]|{_HAN_NUMERAL})+")
_UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Yi}\p{Line_Break=Complex_Context}"
_SPACED = rf"[[\p{{L}}\p{{Mn}}\p{{Mc}}\d]--[{_UNSPACED}\p{{Hangul}}]]"
# Korean has spaces, but writes particles and the copula on to the word before.
_KOREAN_ENDING = "[은는이가을를의에와과도만로입였예라다요랑인일임야며고나]|으로|부터|까지|보다|처럼|한테|께서|밖에"
# These match, without consuming text, at a place where no answer can start or end.
_INSIDE_WORD = regex.compile(
    rf"""
    (?<={_SPACED})(?={_SPACED})
    | (?=[\p{{Mn}}\p{{Mc}}])                                        # before a letter's own mark
    | (?<=[\p{{Logical_Order_Exception}}\u17d2\u1039])              # after a Thai leading vowel; in a stack
    | (?<=\d)(?=[.,⁄]\d) | (?<=\d[.,⁄])(?=\d)                       # 3.4
    | (?<=(?<!{_SPACED})-)(?=\d)                                    # -4
    """,
    regex.V1 | regex.VERBOSE,
)
_INSIDE_NUMBER = regex.compile(rf"(?<={_HAN_NUMERAL}|\d)(?={_HAN_NUMERAL}|\d)")
_KOREAN_NO_START = regex.compile(r"(?<=\p{Hangul})(?=\p{Hangul})")
_KOREAN_NO_END = regex.compile(rf"(?<=\p{{Hangul}})(?=\p{{Hangul}})(?!{_KOREAN_ENDING})")
# Ukrainian and Belarusian spell words with an apostrophe.
_WORD = regex.compile(rf"((?:{_SPACED}|(?<=\p{{Cyrillic}})'(?=\p{{Cyrillic}}))+)", regex.V1)
_WORD_OR_CHARACTER = regex.compile(rf"{_SPACED}+|[\p{{L}}\p{{N}}]", regex.V1)
# A decoder that repeats its input leaves out a chat template's special tokens.
_SPECIAL_TOKEN = regex.compile(r"<\|\w+\|>|<</?SYS>>|</?\w+>|\[/?INST\]")


class _Span(NamedTuple):
    """A stretch of the folded text."""

    start: int
    end: int
    is_exact: bool = True  # false for an inflected form

    def covers(self, other: "_Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def hides(self, other: "_Span") -> bool:
        """ "South Sudan" hides the "Sudan" in it, and a word as listed hides the word that it is a form of."""
        return self.covers(other) and (not other.covers(self) or self.is_exact > other.is_exact)


def names_gold(
    response: str,
    gold_answers: Sequence[str],
    language: str,
    *,
    choices: Sequence[str] = (),
    prompts: Sequence[str] = (),
    gold_language: str | None = None,
) -> bool:
    """Whether the response names a gold answer, and none of the other `choices`, outside its copies of `prompts`.

    Answers are found on word boundaries where the script has them, with any digits, and in any case unless they are
    one letter. So "PARIS" is in "It is Paris.", "12" in "１２个月" and "서울" in "서울입니다", but "4" is not
    in "14" or "3.4", nor "十二" in "二十二".

    The code `language` gives the rules for inflection and numbers: "Африка" is in Russian "в Африке", and "1000" in
    German "1.000". `gold_language` is the code that the gold answers and choices were written for, if it is another.
    """
    text = _Text(response, language, gold_language or language)
    copies = [span for prompt in prompts for span in text.copies(prompt)]

    def find(answers: Sequence[str]) -> Iterator[_Span]:
        spans = (span for answer in answers for span in text.find(answer))
        return (span for span in spans if not any(copy.covers(span) for copy in copies))

    if not choices:
        return any(find(gold_answers))
    gold_keys = set(map(answer_key, gold_answers))
    right = set(find(gold_answers))
    wrong = set(find([choice for choice in choices if answer_key(choice) not in gold_keys]))
    return _any_shows(right, behind=wrong) and not _any_shows(wrong, behind=right)


def _any_shows(spans: set[_Span], behind: set[_Span]) -> bool:
    return any(not any(other.hides(span) for other in behind) for span in spans)


class _Text:
    def __init__(self, text: str, language: str, gold_language: str) -> None:
        self._language, self._gold_language = language, gold_language
        self._cased = self._tidy(text)
        self._folded = fold(self._cased)

    def find(self, answer: str) -> Iterator[_Span]:
        """Exact matches come first, so that a caller who needs only one seldom needs a dictionary."""
        translated = translate_numbers(normalise(answer), self._gold_language, self._language)
        spellings = dict.fromkeys(filter(None, (self._tidy(answer), " ".join(translated.split()))))
        for spelling in spellings:
            yield from self._find_exact(spelling)
        for spelling in spellings:
            yield from self._find_inflected(spelling)

    def copies(self, prompt: str) -> Iterator[_Span]:
        """Where the whole prompt is repeated, case and punctuation aside."""
        for version in {prompt, _SPECIAL_TOKEN.sub(" ", prompt)}:
            folded = fold(self._tidy(version))
            words = _WORD_OR_CHARACTER.findall(folded)
            if not words or words[0] not in self._folded or words[-1] not in self._folded:
                continue
            # A literal copy takes in the prompt's last signs too, which may be choices: "< or >?"
            yield from (_Span(start, start + len(folded)) for start in _starts(folded, self._folded))
            found = list(_WORD_OR_CHARACTER.finditer(self._folded))
            own = [word[0] for word in found]
            for first, word in enumerate(own):
                if word == words[0] and own[first : first + len(words)] == words:
                    yield _Span(found[first].start(), found[first + len(words) - 1].end())

    def _tidy(self, text: str) -> str:
        # Numbers first: a line break never groups digits, though a space may.
        return " ".join(ungroup(normalise(text), self._language).split())

    def _find_exact(self, answer: str) -> Iterator[_Span]:
        if is_one_letter(answer):
            yield from (self._span(start, end, True) for start, end in _occurrences(answer, self._cased))
            return
        yield from (_Span(*found) for found in _occurrences(fold(answer), self._folded))
        # Only a dotless i shows that a capital I may stand for one.
        if "ı" in answer + self._cased:
            answer, text = (fold(s.translate(_TURKIC_CAPITALS)) for s in (answer, self._cased))
            yield from (_Span(*found) for found in _occurrences(answer, text))

    def _find_inflected(self, answer: str) -> Iterator[_Span]:
        """Each word of the answer may take another form. What stands between and around its words must be the same."""
        parts = _WORD.split(answer)
        golds, gaps = parts[1::2], parts[::2]
        if not golds or is_one_letter(answer) or not (inflection := inflection_of(self._language)):
            return
        text = self._cased
        for first in range(len(self._words) - len(golds) + 1):
            words = self._words[first : first + len(golds)]
            if not all(inflection.is_form(w[0], gold, len(golds) == 1) for w, gold in zip(words, golds, strict=True)):
                continue
            start, end = words[0].start() - len(gaps[0]), words[-1].end() + len(gaps[-1])
            if start >= 0 and _WORD.split(text[start:end])[::2] == gaps and _is_whole(answer, text, start, end):
                yield self._span(start, end, False)

    @cached_property
    def _words(self) -> list[regex.Match[str]]:
        return list(_WORD.finditer(self._cased))

    def _span(self, start: int, end: int, is_exact: bool) -> _Span:
        """From positions in the cased text, which is shorter if it has an ß."""
        if len(self._cased) != len(self._folded):
            start, end = len(fold(self._cased[:start])), len(fold(self._cased[:end]))
        return _Span(start, end, is_exact)


def _starts(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + 1)


def _occurrences(answer: str, text: str) -> Iterator[tuple[int, int]]:
    spans = ((start, start + len(answer)) for start in _starts(answer, text))
    return (span for span in spans if _is_whole(answer, text, *span))


def _is_whole(answer: str, text: str, start: int, end: int) -> bool:
    inside = [_INSIDE_WORD, _INSIDE_NUMBER] if _NUMBER.fullmatch(answer) else [_INSIDE_WORD]
    is_bad_start = any(rule.match(text, start) for rule in [*inside, _KOREAN_NO_START])
    return not is_bad_start and not any(rule.match(text, end) for rule in [*inside, _KOREAN_NO_END])
